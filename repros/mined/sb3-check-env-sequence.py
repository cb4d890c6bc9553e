# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "check_env fails with a misleading error on a Sequence observation space"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/f4c5b1e5e2f3ca95f1e2c37634b6252a835aa624"
# subject = "stable-baselines3"
# reported = "2.1.0"
# affected = ["<2.2.1"]
# unknown = ["<2.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "f4c5b1e5e2f3ca95f1e2c37634b6252a835aa624"
# tests = ["tests/test_env_checker.py::test_check_env_sequence_obs"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'The observation returned by the `reset\(\)` method should be a single value, not a tuple'
# frame = "env_checker.py"
# ///
