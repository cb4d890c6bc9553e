# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "TaxiEnv with is_rainy moves the taxi on actions that its mask says do nothing"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/80b0aa0aee0eef76fb182df3f55a58e98944055d"
# subject = "gymnasium"
# reported = "1.2.3"
# affected = ["<1.3.0"]
# unknown = ["<1.2.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "80b0aa0aee0eef76fb182df3f55a58e98944055d"
# tests = ["tests/envs/toy_text/test_taxi.py::test_action_mask[True]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert"
# frame = "test_taxi.py:25"
# ///
