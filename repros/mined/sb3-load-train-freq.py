# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "An off-policy model cannot learn after it is loaded with train_freq given as a number"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/b2c94a677dc926b996cc7fc45ad66dbeb4ce6a97"
# subject = "stable-baselines3"
# reported = "0.11.0"
# affected = [">=0.11.0,<0.11.1"]
# unknown = []
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "b2c94a677dc926b996cc7fc45ad66dbeb4ce6a97"
# tests = ["tests/test_run.py::test_train_freq[4]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'int' object has no attribute 'frequency'"
# frame = "off_policy_algorithm.py"
# ///
