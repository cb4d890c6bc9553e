# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Box.contains raises OverflowError for a list with an integer that does not fit its dtype"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/368cd1cc9aaee775bb927a30fbfbb24bd62462d3"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = [">=1.0.0,<1.4.0"]
# unknown = []
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "368cd1cc9aaee775bb927a30fbfbb24bd62462d3"
# tests = [
#   "tests/spaces/test_box.py::test_contains_out_of_dtype_range_returns_false[int8-300]",
#   "tests/spaces/test_box.py::test_contains_out_of_dtype_range_returns_false[int8--300]",
#   "tests/spaces/test_box.py::test_contains_out_of_dtype_range_returns_false[uint8--1]",
#   "tests/spaces/test_box.py::test_contains_out_of_dtype_range_returns_false[uint8-300]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "OverflowError"
# match = 'Python integer \S+ out of bounds for int8'
# frame = "box.py"
#
# [[tool.repro.symptom]]
# raises = "OverflowError"
# match = 'Python integer \S+ out of bounds for uint8'
# frame = "box.py"
# ///
