# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "VecNormalize with norm_obs=False crashes on Dict observations"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/7a0163712805756d57f103844acbafb1829cda99"
# subject = "stable-baselines3"
# reported = "1.4.0"
# affected = ["<1.5.0"]
# unknown = ["<1.4.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "7a0163712805756d57f103844acbafb1829cda99"
# tests = ["tests/test_vec_normalize.py::test_non_dict_obs_keys"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'NoneType' object is not iterable"
# frame = "vec_normalize.py"
# ///
