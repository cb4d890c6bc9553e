# /// script
# dependencies = ["pytest-env", "pytest>=3.5", "tensorboard"]
#
# [tool.repro]
# title = "The log, JSON and CSV outputs of the logger write keys that record was told to exclude"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/97b81f9e9ee2e5ba7eb37328bbd21f8eade44e72"
# subject = "stable-baselines3"
# reported = "0.9.0"
# affected = ["<0.10.0"]
# unknown = ["<0.6.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "97b81f9e9ee2e5ba7eb37328bbd21f8eade44e72"
# tests = [
#   "tests/test_logger.py::test_exclude_keys[log]",
#   "tests/test_logger.py::test_exclude_keys[json]",
#   "tests/test_logger.py::test_exclude_keys[csv]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_logger.py:164"
# ///
