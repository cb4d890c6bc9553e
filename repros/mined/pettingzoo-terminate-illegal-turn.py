# /// script
# dependencies = ["pygame", "pytest-cov", "pytest-markdown-docs", "pytest-xdist", "pytest>=6"]
#
# [tool.repro]
# title = "After an illegal move, TerminateIllegalWrapper keeps its own agent_selection and stops following the game's turns"
# source = "https://github.com/Farama-Foundation/PettingZoo/commit/c64a5159640f53eba448d64514e757a4cc7f8dc1"
# subject = "pettingzoo"
# reported = "1.24.3"
# affected = [">=1.24.3,<1.24.4"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/PettingZoo"
# commit = "c64a5159640f53eba448d64514e757a4cc7f8dc1"
# tests = ["test/wrapper_test.py::test_terminate_illegal"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "wrapper_test.py:136"
# ///
