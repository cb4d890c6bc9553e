# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "The callbacks in a CallbackList under EvalCallback get no parent"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/4efee92fbad70f85aa094e27bd0a740274121795"
# subject = "stable-baselines3"
# reported = "2.3.2"
# affected = ["<2.4.0"]
# unknown = ["<2.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "4efee92fbad70f85aa094e27bd0a740274121795"
# tests = ["tests/test_callbacks.py::test_eval_callback_chaining"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_callbacks.py:273"
# ///
