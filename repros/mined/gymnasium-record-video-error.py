# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "RecordVideo's error for an unfit render mode has its message split over two arguments"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/3f0476a8cc224dcce2167cc4b6971ae0f04d5cfc"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "3f0476a8cc224dcce2167cc4b6971ae0f04d5cfc"
# tests = ["tests/wrappers/test_record_video.py::test_incompatible_render_mode"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_record_video.py:202"
# ///
