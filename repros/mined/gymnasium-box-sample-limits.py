# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Box.sample never gives the values next to the limits of a signed integer dtype"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/b8e70f27e6562b0ff3393cdee76d6e6d9c0031d2"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = [">=1.0.0,<1.4.0"]
# unknown = []
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "b8e70f27e6562b0ff3393cdee76d6e6d9c0031d2"
# tests = [
#   "tests/spaces/test_box.py::test_sample_dtype_edge_reachability[int8]",
#   "tests/spaces/test_box.py::test_sample_dtype_edge_reachability[int16]",
#   "tests/spaces/test_box.py::test_sample_dtype_edge_reachability[int32]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_box.py:299"
# ///
