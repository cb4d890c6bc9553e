# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "RandomNumberGenerator comes back from a pickle as a plain numpy Generator"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/07c720c9b5b0f3c7128cd7f5ae97f8f286912d06"
# subject = "gym"
# reported = "0.22.0"
# affected = ["<0.23.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "07c720c9b5b0f3c7128cd7f5ae97f8f286912d06"
# tests = ["tests/utils/test_seeding.py::test_rng_pickle"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_seeding.py:27"
# ///
