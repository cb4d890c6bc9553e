# /// script
# dependencies = ["box2d", "opencv-python", "pygame", "pytest>=6"]
#
# [tool.repro]
# title = "ResizeObservation gives two-dimensional observations a shape that is not in its space"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/2a7d1786784b1d7f14960cad8ee03fba5b329f4a"
# subject = "gymnasium"
# reported = "0.27.0"
# affected = ["<0.27.1"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "2a7d1786784b1d7f14960cad8ee03fba5b329f4a"
# tests = ["tests/wrappers/test_resize_observation.py::test_resize_observation[16-CarRacing-v2]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'assert \('
# frame = "test_resize_observation.py:29"
# ///
