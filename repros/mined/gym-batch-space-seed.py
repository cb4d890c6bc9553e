# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "batch_space ignores the seed of the space that it batches"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/f80d83496407d9b462ba8a65532247fbcf556695"
# subject = "gym"
# reported = "0.23.1"
# affected = ["<0.24.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "f80d83496407d9b462ba8a65532247fbcf556695"
# tests = ["tests/vector/test_spaces.py::test_deterministic[seed=123-n=1-Box0]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_spaces.py:180"
# ///
