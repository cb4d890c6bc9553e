# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "A seeded Text space gives different samples in each process"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/00d24d23a733e37280aeca3f67f0baa3a1018453"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "00d24d23a733e37280aeca3f67f0baa3a1018453"
# tests = ["tests/spaces/test_text.py::test_deterministic_across_hash_seeds"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_text.py:120"
# ///
