# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "DQN.predict returns an action of the wrong shape for one observation when it explores"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/9069cf55f1de4025ff38be5c450b5b56b258b50a"
# subject = "stable-baselines3"
# reported = "0.10.0"
# affected = ["<0.11.0"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "9069cf55f1de4025ff38be5c450b5b56b258b50a"
# tests = ["tests/test_predict.py::test_predict[cpu-CartPole-v1-DQN]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'assert \('
# frame = "test_predict.py:67"
# ///
