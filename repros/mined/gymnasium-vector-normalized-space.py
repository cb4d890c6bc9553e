# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "The vector NormalizeObservation keeps the bounds of the space that it no longer follows"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/9de2320b9d7ce43744045623eec23d4b9909f92a"
# subject = "gymnasium"
# reported = "1.2.3"
# affected = ["<1.3.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "9de2320b9d7ce43744045623eec23d4b9909f92a"
# tests = ["tests/wrappers/vector/test_normalize_observation.py::test_observation_space_and_dtype"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_normalize_observation.py:110"
# ///
