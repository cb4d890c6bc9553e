# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "HerReplayBuffer.truncate_last_trajectory does not end the episodes that were running"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/32778ddc9426c0e74b39cbf3a81a33de0bb5bae6"
# subject = "stable-baselines3"
# reported = "1.8.0"
# affected = ["<2.0.0"]
# unknown = ["<1.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "32778ddc9426c0e74b39cbf3a81a33de0bb5bae6"
# tests = ["tests/test_her.py::test_truncate_last_trajectory[False-4-1]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_her.py:381"
# ///
