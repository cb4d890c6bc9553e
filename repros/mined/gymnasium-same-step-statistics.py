# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The vector RecordEpisodeStatistics loses each episode's first step under SAME_STEP autoreset"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/3f51b92b41fbd17f71bc2673906dfad87bf3e98a"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "3f51b92b41fbd17f71bc2673906dfad87bf3e98a"
# tests = [
#   "tests/wrappers/vector/test_record_episode_statistics.py::test_episode_statistics_with_autoreset_mode[AutoresetMode.SAME_STEP]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_record_episode_statistics.py:116"
# ///
