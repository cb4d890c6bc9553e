# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "HumanOutputFormat refuses a stdout that does not inherit from TextIOBase"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/a730b9b66a666d7263c4dd43706eb566851e5726"
# subject = "stable-baselines3"
# reported = "2.0.0"
# affected = ["<2.1.0"]
# unknown = ["<2.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "a730b9b66a666d7263c4dd43706eb566851e5726"
# tests = ["tests/test_logger.py::test_human_output_format_custom_test_io[object]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = "Expected file or str, got"
# frame = "logger.py"
# ///
