# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "VecNormalize.reset does not add its observation to the running statistics"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/f8a08690737000e4d23eb643a21d70486ece038b"
# subject = "stable-baselines3"
# reported = "1.1.0"
# affected = ["<1.2.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "f8a08690737000e4d23eb643a21d70486ece038b"
# tests = ["tests/test_vec_normalize.py::test_obs_rms_vec_normalize"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_vec_normalize.py:181"
# ///
