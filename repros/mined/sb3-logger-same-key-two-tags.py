# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "HumanOutputFormat crashes when two tags have a key of the same name"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/e22e372306aa47a9b4b9c0f4055d5d15d26401a1"
# subject = "stable-baselines3"
# reported = "1.6.0"
# affected = ["<1.6.1"]
# unknown = ["<1.5.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "e22e372306aa47a9b4b9c0f4055d5d15d26401a1"
# tests = ["tests/test_logger.py::test_human_output_format_no_crash_on_same_keys_different_tags"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = "Key '.+' truncated to '.+' that already exists"
# frame = "logger.py"
# ///
