# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "VecMonitor leaves its info_keywords out of the episode's record"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/fc41600225782ab92412c879f1b73c23bf9eaf7b"
# subject = "stable-baselines3"
# reported = "1.4.0"
# affected = ["<1.5.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "fc41600225782ab92412c879f1b73c23bf9eaf7b"
# tests = ["tests/test_vec_monitor.py::test_vec_monitor_info_keywords"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_vec_monitor.py:65"
# ///
