# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "predict leaves the policy in training mode, so batch normalization and dropout act on it"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/3efab0d267e74cb03264411d4500ddde0c163404"
# subject = "stable-baselines3"
# reported = "1.1.0"
# affected = ["<1.2.0"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "3efab0d267e74cb03264411d4500ddde0c163404"
# tests = ["tests/test_predict.py::test_batch_norm_dropout[CartPole-v1-DQN]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'Expected more than \S+ value per channel when training, got input size torch\.Size\(\[\S+, \S+\]\)'
# frame = "test_predict.py:94"
# ///
