# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "make_vec_env ignores env_kwargs when it is given an environment's id"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/fe6ade308912dfacab222b12df108067c8a69df7"
# subject = "stable-baselines3"
# reported = "0.9.0"
# affected = ["<0.10.0"]
# unknown = ["<0.6.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "fe6ade308912dfacab222b12df108067c8a69df7"
# tests = ["tests/test_utils.py::test_vec_env_kwargs"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_utils.py:70"
# ///
