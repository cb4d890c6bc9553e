# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "SAC stops learning its entropy coefficient once it has been loaded"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/c4304029a2efa93c321104ebcae403ca679eb1a1"
# subject = "stable-baselines3"
# reported = "1.0"
# affected = ["<1.1.0"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "c4304029a2efa93c321104ebcae403ca679eb1a1"
# tests = ["tests/test_save_load.py::test_save_load_pytorch_var"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert not True"
# frame = "test_save_load.py:251"
# ///
