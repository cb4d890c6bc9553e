# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "flatten ignores the start of a Discrete space"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/d2ebdc4025e8a3dfd8acd2e3ac69fa9898c0f118"
# subject = "gym"
# reported = "0.22.0"
# affected = ["<0.23.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "d2ebdc4025e8a3dfd8acd2e3ac69fa9898c0f118"
# tests = [
#   "tests/spaces/test_utils.py::test_flatten[space9-3-expected_flattened_sample9]",
#   "tests/spaces/test_utils.py::test_flatten[space10--2-expected_flattened_sample10]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "IndexError"
# match = 'index \S+ is out of bounds for axis \S+ with size \S+'
# frame = "utils.py"
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_utils.py:224"
# ///
