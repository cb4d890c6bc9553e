# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "AsyncVectorEnv.step hangs when it gets fewer actions than it has environments"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/7ef33ac4a418a9460509b38ee1a2d92ca4aaea4a"
# subject = "gymnasium"
# reported = "1.2.0"
# affected = ["<1.2.1"]
# unknown = ["<1.1.0"]
# timeout = 15
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "7ef33ac4a418a9460509b38ee1a2d92ca4aaea4a"
# tests = [
#   "tests/vector/test_vector_env.py::test_action_count_compatibility[Async(shared_memory=True)]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# hangs = true
# ///
