# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "DiscretizeAction and four other wrappers lose arguments when make rebuilds them from a spec"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/fb7f362878b898692283a8974975364ac72d52bc"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.2.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "fb7f362878b898692283a8974975364ac72d52bc"
# tests = [
#   "tests/wrappers/test_record_constructor_args.py::test_env_spec_roundtrip_keeps_wrapper_arguments",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_record_constructor_args.py:96"
# ///
