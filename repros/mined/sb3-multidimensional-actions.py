# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "predict crashes on a Box action space with several dimensions"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/c4f54fcf047d7bf425fb6b88a3c8ed23fe375f9b"
# subject = "stable-baselines3"
# reported = "1.6.0"
# affected = ["<1.6.1"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "c4f54fcf047d7bf425fb6b88a3c8ed23fe375f9b"
# tests = ["tests/test_spaces.py::test_sde_multi_dim"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'operands could not be broadcast together with shapes \(\S+,\S+\) \(\S+,\S+\)'
# frame = "policies.py"
# ///
