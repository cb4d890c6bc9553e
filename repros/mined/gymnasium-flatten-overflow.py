# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "flatten overflows on a MultiDiscrete space with a small dtype"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/d91a8bbfc6d788b19486c5fdee4aa4c5c419e267"
# subject = "gymnasium"
# reported = "0.26.2"
# affected = ["<0.26.3"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "d91a8bbfc6d788b19486c5fdee4aa4c5c419e267"
# tests = ["tests/spaces/test_multidiscrete.py::test_multidiscrete_integer_overflow"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = "negative dimensions are not allowed"
# frame = "utils.py"
# ///
