# /// script
# requires-python = ">=3.6"
# dependencies = ["ray[tune]"]
#
# [tool.repro]
# title = "tune.qrandint samples values below its lower bound"
# source = "https://github.com/ray-project/ray/issues/28045"
# subject = "ray"
# reported = "2.0.0"
# releases = ">=1.0.0,<2.3"
# affected = ["<2.1.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = 'outside the bounds: \[0\]'
#
# [tool.repro.controls]
# multiple = ["3"]
# ///
"""tune.qrandint(1, 10, 3) yields 0, which lies outside its bounds.

Cause: the sampler draws between the bounds and then rounds to the nearest multiple of
the step, so a draw of 1 becomes 0. The fix moves the bounds inwards to multiples first.

Workaround: give bounds that are multiples of the step.
"""

import sys

import numpy as np
from ray import tune

lower = int(sys.argv[1]) if len(sys.argv) > 1 else 1

np.random.seed(0)
values = {int(tune.qrandint(lower, 10, 3).sample()) for _ in range(500)}
outside = sorted(value for value in values if not lower <= value <= 10)
assert not outside, f"sampled outside the bounds: {outside}"
assert values == {3, 6, 9}, values
