# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "A second TimeLimit clears the TimeLimit.truncated flag that the first one set"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/e5c44c8e8695d8b2792fc5012adcd733a99e3a41"
# subject = "gym"
# reported = "0.24.1"
# affected = ["<0.25.0"]
# unknown = ["<0.24.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "e5c44c8e8695d8b2792fc5012adcd733a99e3a41"
# tests = ["tests/wrappers/test_time_limit.py::test_time_limit_wrapper[True]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False is True"
# frame = "test_time_limit.py:45"
# ///
