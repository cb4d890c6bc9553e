# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "get_obs_shape crashes on a MultiBinary space with several dimensions"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/e39bc3da00c49413b765176af1b95f2361a35098"
# subject = "stable-baselines3"
# reported = "1.6.2"
# affected = ["<1.7.0"]
# unknown = ["<1.6.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "e39bc3da00c49413b765176af1b95f2361a35098"
# tests = ["tests/test_preprocessing.py::test_get_obs_shape_multidimensional_multibinary"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "int\\(\\) argument must be a string, a bytes-like object or a real number, not 'list'"
# frame = "preprocessing.py"
# ///
