# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The vector NormalizeReward skips each episode's first step under SAME_STEP autoreset"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/ca4d1d08c6933b2e9bdb1c710ed1017affb4b456"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "ca4d1d08c6933b2e9bdb1c710ed1017affb4b456"
# tests = [
#   "tests/wrappers/vector/test_normalize_reward.py::test_same_step_autoreset_updates_return_rms",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_normalize_reward.py:149"
# ///
