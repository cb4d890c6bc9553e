# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "VecNormalize.load keeps the saved render_mode and not that of the new environment"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/99712760c8f2bb8a40c201158b649eb0041b830f"
# subject = "stable-baselines3"
# reported = "2.1.0"
# affected = ["<2.2.1"]
# unknown = ["<2.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "99712760c8f2bb8a40c201158b649eb0041b830f"
# tests = ["tests/test_vec_normalize.py::test_vec_env[make_env]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_vec_normalize.py:298"
# ///
