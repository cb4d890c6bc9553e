# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "MultiDiscrete.contains overflows with a negative start, and accepts values outside the space"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/5b2b0e5dbc9f006ed8ecade3179383d69c180917"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<0.29.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "5b2b0e5dbc9f006ed8ecade3179383d69c180917"
# tests = [
#   "tests/spaces/test_multidiscrete.py::test_contains_no_overflow[nvec2-start2-int8-element2-False]",
#   "tests/spaces/test_multidiscrete.py::test_contains_no_overflow[nvec3-start3-int8-element3-False]",
#   "tests/spaces/test_multidiscrete.py::test_contains_no_overflow[nvec7-start7-int64-element7-False]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert True == False"
# frame = "test_multidiscrete.py:203"
# ///
