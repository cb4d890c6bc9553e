# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "SubprocVecEnv.seed crashes when it is called without a seed"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/ed308a71be24036744b5ad4af61b083e4fbdf83c"
# subject = "stable-baselines3"
# reported = "1.5.0"
# affected = ["<1.6.0"]
# unknown = ["<0.6.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "ed308a71be24036744b5ad4af61b083e4fbdf83c"
# tests = ["tests/test_vec_envs.py::test_vec_seeding[SubprocVecEnv]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "unsupported operand type\\(s\\) for \\+: 'NoneType' and 'int'"
# frame = "subproc_vec_env.py"
# ///
