# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "load_results gives a pandas FutureWarning when one of the monitor files is empty"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/56752048a757481ba2c38646601580ad2979fd28"
# subject = "stable-baselines3"
# reported = "2.7.1"
# affected = [">=2.2.1,<2.8.0"]
# unknown = []
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "56752048a757481ba2c38646601580ad2979fd28"
# tests = ["tests/test_monitor.py::test_monitor_load_results"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_monitor.py:139"
# ///
