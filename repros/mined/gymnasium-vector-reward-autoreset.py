# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The vector NormalizeReward counts the autoreset step in its statistics"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/4d0f43e88ac2bc75fe882abbb59a2db586b06ca6"
# subject = "gymnasium"
# reported = "1.2.3"
# affected = ["<1.3.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "4d0f43e88ac2bc75fe882abbb59a2db586b06ca6"
# tests = ["tests/wrappers/vector/test_normalize_reward.py::test_equivalence_with_wrapper"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert"
# frame = "test_normalize_reward.py:87"
# ///
