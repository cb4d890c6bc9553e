# /// script
# dependencies = ["dill", "pytest>=6"]
#
# [tool.repro]
# title = "Wrapper.spec fails when an argument of the environment cannot be copied"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/b044375c761abde043e5fad97b83f0acfd881e67"
# subject = "gymnasium"
# reported = "0.29.1"
# affected = ["<1.0.0"]
# unknown = ["<0.28.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "b044375c761abde043e5fad97b83f0acfd881e67"
# tests = ["tests/envs/registration/test_env_spec.py::test_spec_with_unpickleable_object"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "RuntimeError"
# frame = "test_env_spec.py:200"
# ///
