# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Text accepts a charset with elements of several characters, and then samples strings outside itself"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/98fb2d7c7f933359fe719b7f15f55f217c965530"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "98fb2d7c7f933359fe719b7f15f55f217c965530"
# tests = ["tests/spaces/test_text.py::test_multi_character_charset_raises"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "Failed"
# frame = "test_text.py:101"
# ///
