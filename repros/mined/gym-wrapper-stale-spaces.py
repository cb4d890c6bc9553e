# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "A Wrapper keeps the spaces that its environment had when it was wrapped"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/2abe28938b220351f0060ec2c8102294528bca22"
# subject = "gym"
# reported = "0.20.0"
# affected = ["<0.21.0"]
# unknown = ["<0.12.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "2abe28938b220351f0060ec2c8102294528bca22"
# tests = ["gym/tests/test_core.py::test_wrapper_property_forwarding[props0-UnknownSpacesEnv]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_core.py:110"
# ///
