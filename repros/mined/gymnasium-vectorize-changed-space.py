# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "VectorizeTransformAction and VectorizeTransformObservation fail when the transform changes the kind of space"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/303e4f68680beb601e28be603fa445db7e3bd687"
# subject = "gymnasium"
# reported = "1.0.0a2"
# affected = ["<=1.0.0a2"]
# unknown = ["<=1.0.0a1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "303e4f68680beb601e28be603fa445db7e3bd687"
# tests = [
#   "tests/wrappers/vector/test_vectorize_transform.py::test_vectorize_box_to_dict_action",
#   "tests/wrappers/vector/test_vectorize_transform.py::test_vectorize_dict_to_box_obs",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "string indices must be integers, not 'str'"
# frame = "test_vectorize_transform.py:12"
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'assert \(\{'
# frame = "test_vectorize_transform.py:49"
# ///
