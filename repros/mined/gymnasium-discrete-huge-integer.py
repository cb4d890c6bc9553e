# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Discrete.contains raises OverflowError for an integer that does not fit its dtype"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/24c59a761abe40b4300aa3a9689f92a9beebc02d"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.2.2"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "24c59a761abe40b4300aa3a9689f92a9beebc02d"
# tests = [
#   "tests/spaces/test_discrete.py::test_contains_out_of_dtype_range_returns_false[5-0-int64-100000000000000000000]",
#   "tests/spaces/test_discrete.py::test_contains_out_of_dtype_range_returns_false[5-0-int64--100000000000000000000]",
#   "tests/spaces/test_discrete.py::test_contains_out_of_dtype_range_returns_false[5-0-int64-9223372036854775808]",
#   "tests/spaces/test_discrete.py::test_contains_out_of_dtype_range_returns_false[5-0-int64--9223372036854775809]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "OverflowError"
# match = "Python int too large to convert to C long"
# frame = "discrete.py"
# ///
