# /// script
# dependencies = ["pygame", "pytest>=6"]
#
# [tool.repro]
# title = "PlayableGame crashes when a key is released that it never saw pressed"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/17eaef2cbaedf05f951b5652bf021b272e4a5dd9"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<0.29.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "17eaef2cbaedf05f951b5652bf021b272e4a5dd9"
# tests = ["tests/utils/test_play.py::test_keyboard_keyup_unpressed_key_no_crash"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'list\.remove\(x\): x not in list'
# frame = "play.py"
# ///
