# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "make_vec does not pass keyword arguments such as render_mode to a vector entry point"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/37f1cf1fcad59cf45b40e475c942f1b3828e7aff"
# subject = "gymnasium"
# reported = "1.0.0a1"
# affected = ["<=1.0.0a1"]
# unknown = ["<1.0.0a1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "37f1cf1fcad59cf45b40e475c942f1b3828e7aff"
# tests = ["tests/envs/registration/test_make_vec.py::test_make_vec_render_mode"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert None == 'rgb_array'"
# frame = "test_make_vec.py:129"
# ///
