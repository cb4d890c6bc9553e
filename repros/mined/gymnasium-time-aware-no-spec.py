# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "TimeAwareObservation refuses an environment that has a TimeLimit but no spec"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/56825576076d74995da8d495f251e9dbb484babe"
# subject = "gymnasium"
# reported = "1.0.0"
# affected = ["<1.1.0"]
# unknown = ["<1.0.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "56825576076d74995da8d495f251e9dbb484babe"
# tests = ["tests/wrappers/test_time_aware_observation.py::test_no_spec"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "ValueError"
# match = 'The environment must be wrapped by a TimeLimit wrapper or the spec specify a `max_episode_steps`\.'
# frame = "stateful_observation.py"
# ///
