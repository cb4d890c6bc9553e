# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "After set_env, a model goes on using the VecNormalize of its old environment"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/2bb4500948dccba3292135b1e295532fbc32f668"
# subject = "stable-baselines3"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "2bb4500948dccba3292135b1e295532fbc32f668"
# tests = ["tests/test_vec_normalize.py::test_offpolicy_normalization[False-TD3]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert"
# frame = "test_vec_normalize.py:347"
# ///
