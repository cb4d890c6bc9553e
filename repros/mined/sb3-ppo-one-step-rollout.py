# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "PPO refuses a rollout of one step even when normalize_advantage is off"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/2cc1477fa28e654caa4b7bf9b367febe726513e8"
# subject = "stable-baselines3"
# reported = "1.6.0"
# affected = ["<1.6.1"]
# unknown = ["<1.5.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "2cc1477fa28e654caa4b7bf9b367febe726513e8"
# tests = ["tests/test_run.py::test_ppo_warnings"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = '`n_steps \* n_envs` must be greater than \S+ Currently n_steps=\S+ and n_envs=\S+'
# frame = "ppo.py"
# ///
