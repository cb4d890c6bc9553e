# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "Comparing two MultiDiscrete spaces of different shapes raises an error"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/face87b065aa03dc50b45346d3b0713326880445"
# subject = "gymnasium"
# reported = "0.29.1"
# affected = ["<1.0.0"]
# unknown = ["<0.29.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "face87b065aa03dc50b45346d3b0713326880445"
# tests = ["tests/spaces/test_multidiscrete.py::test_multidiscrete_equality"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'operands could not be broadcast together with shapes \(\S+,\) \(\S+,\)'
# frame = "multi_discrete.py"
# ///
