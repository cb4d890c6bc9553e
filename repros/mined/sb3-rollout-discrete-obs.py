# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "RolloutBuffer cannot store Discrete observations from several environments"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/d7c6aff2523122aebf1e70210b2c56642e0b2735"
# subject = "stable-baselines3"
# reported = "0.10.0"
# affected = ["<0.11.0"]
# unknown = ["<0.10.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "d7c6aff2523122aebf1e70210b2c56642e0b2735"
# tests = ["tests/test_spaces.py::test_discrete_obs_space[Taxi-v3-A2C]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'could not broadcast input array from shape \(\S+\) into shape \(\S+,\S+\)'
# frame = "buffers.py"
# ///
