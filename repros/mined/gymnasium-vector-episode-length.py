# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The vector RecordEpisodeStatistics counts the autoreset step in an episode's length"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/c627ff2c631cdb4cd230cc75122d93141f269d2f"
# subject = "gymnasium"
# reported = "1.0.0a1"
# affected = ["<=1.0.0a1"]
# unknown = ["<1.0.0a1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "c627ff2c631cdb4cd230cc75122d93141f269d2f"
# tests = [
#   "tests/wrappers/vector/test_record_episode_statistics.py::test_record_episode_statistics[1]",
#   "tests/wrappers/vector/test_record_episode_statistics.py::test_record_episode_statistics[3]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_record_episode_statistics.py:70"
# ///
