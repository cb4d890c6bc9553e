# /// script
# dependencies = ["pytest>=3.5"]
#
# [tool.repro]
# title = "Tuple.seed and Dict.seed give all subspaces one seed, so their samples are alike"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/27955077f9a0a643396253529dec5055c4974b24"
# subject = "gym"
# reported = "0.19.0"
# affected = ["<0.20.0"]
# unknown = ["<0.11.0"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "27955077f9a0a643396253529dec5055c4974b24"
# tests = [
#   "gym/spaces/tests/test_spaces.py::test_seed_subspace_incorrelated[space0]",
#   "gym/spaces/tests/test_spaces.py::test_seed_subspace_incorrelated[space1]",
#   "gym/spaces/tests/test_spaces.py::test_seed_subspace_incorrelated[space2]",
#   "gym/spaces/tests/test_spaces.py::test_seed_subspace_incorrelated[space3]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "test_spaces.py:316"
# ///
