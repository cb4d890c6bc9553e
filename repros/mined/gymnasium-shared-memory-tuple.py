# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "AsyncVectorEnv with shared memory returns Tuple observations batched along the wrong axis"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/7a508d9d98080ddc718a23b918fc39855a0609d6"
# subject = "gymnasium"
# reported = "1.0.0a2"
# affected = ["<=1.0.0a2"]
# unknown = ["<=1.0.0a1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "7a508d9d98080ddc718a23b918fc39855a0609d6"
# tests = [
#   "tests/vector/test_vector_env.py::test_vector_obs_action_spaces[Tuple(Discrete(5), Discrete(4))-Async with shared memory]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'assert \(\('
# frame = "test_vector_env.py:105"
# ///
