# /// script
# dependencies = ["pytest-env", "pytest>=3.5", "tensorboard"]
#
# [tool.repro]
# title = "EvalCallback's results reach TensorBoard under the wrong timestep"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/abbf48e93ee956d2ed023588d8325bd4187d26d4"
# subject = "stable-baselines3"
# reported = "1.0"
# affected = ["<1.1.0"]
# unknown = ["<0.11.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "abbf48e93ee956d2ed023588d8325bd4187d26d4"
# tests = ["tests/test_callbacks.py::test_eval_callback_logs_are_written_with_the_correct_timestep"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'assert \('
# frame = "test_callbacks.py:169"
# ///
