# /// script
# dependencies = ["pytest-env", "pytest>=3.5"]
#
# [tool.repro]
# title = "DictReplayBuffer.sample ignores VecNormalize and returns raw observations"
# source = "https://github.com/DLR-RM/stable-baselines3/commit/13fcb124711be4de86199a628acaedd215931756"
# subject = "stable-baselines3"
# reported = "1.4.0"
# affected = ["<1.5.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/DLR-RM/stable-baselines3"
# commit = "13fcb124711be4de86199a628acaedd215931756"
# tests = ["tests/test_buffers.py::test_replay_buffer_normalization[DictReplayBuffer]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert False"
# frame = "test_buffers.py:92"
# ///
