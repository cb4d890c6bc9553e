# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "A Discrete space that an older release pickled has no start once it is loaded"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/7b31ede65c8e0de159db09d64780003438650c73"
# subject = "gym"
# reported = "0.22.0"
# affected = ["<0.23.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "7b31ede65c8e0de159db09d64780003438650c73"
# tests = ["tests/spaces/test_spaces.py::test_discrete_legacy_state_pickling"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'Discrete' object has no attribute 'start'"
# frame = "test_spaces.py:552"
# ///
