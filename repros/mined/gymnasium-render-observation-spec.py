# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "AddRenderObservation records its arguments under old names, so make cannot rebuild it from its spec"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/a0236e765a47da489828d4ce48d36f57dad7c3b5"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "a0236e765a47da489828d4ce48d36f57dad7c3b5"
# tests = ["tests/wrappers/test_add_render_observation.py::test_record_constructor_args_roundtrip"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_add_render_observation.py:118"
# ///
