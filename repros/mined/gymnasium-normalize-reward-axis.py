# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The experimental NormalizeRewardV0 crashes on its first step"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/7dcc62b9bc29ceec43bc5ad2a36f14a571a41c82"
# subject = "gymnasium"
# reported = "0.27.0"
# affected = ["<0.27.1"]
# unknown = ["<0.27.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "7dcc62b9bc29ceec43bc5ad2a36f14a571a41c82"
# tests = ["tests/experimental/wrappers/test_normalize_reward.py::test_normalize_reward_wrapper"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AxisError"
# match = 'axis \S+ is out of bounds for array of dimension \S+'
# frame = "utils.py"
# ///
