# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "predict returns a numpy scalar, and no array, for a Discrete action"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/fda3d4d748439a6755260896e4350e0383a9c6f1"
# subject = "stable-baselines3"
# reported = "1.6.0"
# affected = ["<1.6.1"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "fda3d4d748439a6755260896e4350e0383a9c6f1"
# tests = ["tests/test_predict.py::test_predict[cpu-CartPole-v1-A2C]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_predict.py:76"
# ///
