# /// script
# dependencies = ["pytest-env", "pytest>=6"]
#
# [tool.repro]
# title = "DictRolloutBuffer.add cannot store actions that have several dimensions"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/a60b0179e0904491298ec89c0ebf0ab7211a2299"
# subject = "stable-baselines3"
# reported = "1.7.0"
# affected = ["<1.8.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "a60b0179e0904491298ec89c0ebf0ab7211a2299"
# tests = ["tests/test_buffers.py::test_device_buffer[cpu-DictRolloutBuffer]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'could not broadcast input array from shape \(\S+,\S+\) into shape \(\S+,\S+\)'
# frame = "buffers.py"
# ///
