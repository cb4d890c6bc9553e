# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "DQN.predict crashes on an observation that is a plain int when it explores"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/306e49fda6a3f47027be96a78464e96e1cbf5e26"
# subject = "stable-baselines3"
# reported = "1.2.0"
# affected = ["<1.3.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "306e49fda6a3f47027be96a78464e96e1cbf5e26"
# tests = ["tests/test_predict.py::test_dqn_epsilon_greedy"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'int' object has no attribute 'shape'"
# frame = "utils.py"
# ///
