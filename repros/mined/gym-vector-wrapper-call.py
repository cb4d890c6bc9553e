# /// script
# dependencies = ["pygame", "pytest>=3.5"]
#
# [tool.repro]
# title = "VectorEnvWrapper does not forward call and set_attr to the environment that it wraps"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/3443e217e967867ea6fd4b83538344d3e91b7c3f"
# subject = "gym"
# reported = "0.23.1"
# affected = ["<0.24.0"]
# unknown = ["<0.22.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "3443e217e967867ea6fd4b83538344d3e91b7c3f"
# tests = ["tests/vector/test_vector_env_wrapper.py::test_vector_env_wrapper_attributes"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "NotImplementedError"
# frame = "vector_env.py"
# ///
