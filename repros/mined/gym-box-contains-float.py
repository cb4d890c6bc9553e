# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "Box.contains crashes on a Python float"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/92bf8d04e7effcd88db6689a84c81c0d4eb42ade"
# subject = "gym"
# reported = "0.19.0"
# affected = ["<0.20.0"]
# unknown = ["<0.9.6"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "92bf8d04e7effcd88db6689a84c81c0d4eb42ade"
# tests = ["gym/spaces/tests/test_spaces.py::test_box_dtype_check"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'float' object has no attribute 'shape'"
# frame = "box.py"
# ///
