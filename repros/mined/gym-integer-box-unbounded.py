# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "An integer Box with infinite bounds takes itself to be bounded"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/f62fdf58e3cf88614688eded0dbb5f20d12e52c3"
# subject = "gym"
# reported = "0.22.0"
# affected = ["<0.23.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "f62fdf58e3cf88614688eded0dbb5f20d12e52c3"
# tests = [
#   "tests/spaces/test_spaces.py::test_infinite_space[space0]",
#   "tests/spaces/test_spaces.py::test_infinite_space[space2]",
#   "tests/spaces/test_spaces.py::test_infinite_space[space4]",
#   "tests/spaces/test_spaces.py::test_infinite_space[space6]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_spaces.py:514"
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_spaces.py:523"
# ///
