# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "A saved VecNormalize over images has another observation space once it is loaded"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/12e9917c24dc23d7de7694a924f017c6a8e9a6ce"
# subject = "stable-baselines3"
# reported = "1.7.0"
# affected = [">=1.7.0,<1.8.0"]
# unknown = []
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "12e9917c24dc23d7de7694a924f017c6a8e9a6ce"
# tests = ["tests/test_vec_normalize.py::test_vec_env[make_image_env]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_vec_normalize.py:139"
# ///
