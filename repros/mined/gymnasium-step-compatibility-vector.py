# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "StepAPICompatibility crashes on a vector environment"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/5e85815c9ef400818df91588feefe6f884c5003d"
# subject = "gymnasium"
# reported = "0.27.0"
# affected = ["<0.27.1"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "5e85815c9ef400818df91588feefe6f884c5003d"
# tests = [
#   "tests/wrappers/test_step_compatibility.py::test_vector_env_step_compatibility_to_old_api[SyncVectorEnv]",
#   "tests/wrappers/test_step_compatibility.py::test_vector_env_step_compatibility_to_old_api[AsyncVectorEnv]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = "The truth value of an array with more than one element is ambiguous"
# frame = "step_api_compatibility.py"
# ///
