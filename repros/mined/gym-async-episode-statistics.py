# /// script
# dependencies = ["pygame", "pytest>=3.5"]
#
# [tool.repro]
# title = "RecordEpisodeStatistics crashes on an AsyncVectorEnv when an episode ends"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/f421e7ef4f995f491bf683cbf8c4a673e00ae0c6"
# subject = "gym"
# reported = "0.21.0"
# affected = ["<0.22.0"]
# unknown = ["<0.15.4"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "f421e7ef4f995f491bf683cbf8c4a673e00ae0c6"
# tests = [
#   "tests/wrappers/test_record_episode_statistics.py::test_record_episode_statistics_with_vectorenv[1-True]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'tuple' object does not support item assignment"
# frame = "record_episode_statistics.py"
# ///
