# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "An ActorCriticPolicy that uses gSDE cannot be saved by itself"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/c69f7cd5e6d3e4291eac40b1cb670edb9d1d4006"
# subject = "stable-baselines3"
# reported = "1.0"
# affected = ["<1.1.0"]
# unknown = ["<0.8.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "c69f7cd5e6d3e4291eac40b1cb670edb9d1d4006"
# tests = ["tests/test_save_load.py::test_save_load_policy[True-MlpPolicy-A2C]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "KeyError"
# match = "'sde_net_arch'"
# frame = "policies.py"
# ///
