# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "A vector environment writes its autoreset_mode into the metadata that all its class's instances share"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/7699a295739c3c143de43d6dc9137c8413572191"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<1.1.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "7699a295739c3c143de43d6dc9137c8413572191"
# tests = ["tests/vector/test_sync_vector_env.py::test_metadata_sync_vector_env"]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "assert <AutoresetMode\\.SAME_STEP: 'SameStep'> == <AutoresetMode\\.NEXT_STEP: 'NextStep'>"
# frame = "test_sync_vector_env.py:38"
# ///
