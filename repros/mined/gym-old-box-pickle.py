# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "A Box that an older release pickled lacks the attributes that its repr needs"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/5c1c8b82999340bb6a653bb9e1a8857a81283472"
# subject = "gym"
# reported = "0.24.0"
# affected = ["<0.24.1"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "5c1c8b82999340bb6a653bb9e1a8857a81283472"
# tests = ["tests/spaces/test_spaces.py::test_box_legacy_state_pickling"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'Box' object has no attribute 'low_repr'"
# frame = "test_spaces.py:631"
# ///
