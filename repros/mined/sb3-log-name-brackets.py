# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "Runs whose tb_log_name holds brackets all write to one TensorBoard folder"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/39a4f9379a8068110c895c4bb18cb0e4e20cd69c"
# subject = "stable-baselines3"
# reported = "1.5.0"
# affected = ["<1.6.0"]
# unknown = ["<0.6.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "39a4f9379a8068110c895c4bb18cb0e4e20cd69c"
# tests = ["tests/test_tensorboard.py::test_escape_log_name"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_tensorboard.py:48"
# ///
