# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "check_env crashes on an environment whose action space is a Dict"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/856da19609866f5c77b137b58166c4b6e557eba3"
# subject = "stable-baselines3"
# reported = "0.9.0"
# affected = ["<0.10.0"]
# unknown = ["<0.6.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "856da19609866f5c77b137b58166c4b6e557eba3"
# tests = ["tests/test_env_checker.py::test_check_env_dict_action"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "ufunc 'isnan' not supported for the input types, and the inputs could not be safely coerced to any"
# frame = "vec_check_nan.py"
# ///
