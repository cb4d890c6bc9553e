# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Discrete.contains overflows for int8 and uint8, and denies values that are in the space"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/771332c248218e90ee18ea79253e9bfd65138893"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.2.2"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "771332c248218e90ee18ea79253e9bfd65138893"
# tests = [
#   "tests/spaces/test_discrete.py::test_contains_small_dtype_no_overflow[3-125-int8-125]",
#   "tests/spaces/test_discrete.py::test_contains_small_dtype_no_overflow[3-125-int8-127]",
#   "tests/spaces/test_discrete.py::test_contains_small_dtype_no_overflow[6-250-uint8-250]",
#   "tests/spaces/test_discrete.py::test_contains_small_dtype_no_overflow[6-250-uint8-255]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_discrete.py:180"
# ///
