# /// script
# dependencies = ["box2d", "pygame", "pytest>=6"]
#
# [tool.repro]
# title = "CarRacing-v3 with continuous=False rejects its own Discrete actions"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/a4fcb83feff3f3bcaffd1cea6eb94c3052a609e4"
# subject = "gymnasium"
# reported = "1.0.0"
# affected = ["<1.1.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "a4fcb83feff3f3bcaffd1cea6eb94c3052a609e4"
# tests = ["tests/envs/test_env_implementation.py::test_discrete_action_validation[CarRacing-v3]"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "InvalidAction"
# match = 'you passed the invalid action `\S+`\. The supported action_space is `Discrete\(\S+\)`'
# frame = "car_racing.py"
# ///
