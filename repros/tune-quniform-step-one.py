# /// script
# requires-python = ">=3.6"
# dependencies = ["ray[tune]"]
#
# [tool.repro]
# title = "tune.quniform does not round when its step is 1"
# source = "https://github.com/ray-project/ray/issues/45494"
# subject = "ray"
# reported = "2.23.0"
# releases = ">=2.0.0"
# affected = [">=2.1.0,<2.60.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "values are not multiples of 1"
#
# [tool.repro.controls]
# step-two = ["2"]
# ///
"""tune.quniform(-10, 10, 1) yields fractions, where any other step is honoured.

Cause: the fix for qrandint's bounds (see tune-qrandint-bounds) also added a shortcut
that skips rounding when the step is 1. That is harmless for integers, but the same
class rounds floats.

Workaround: use tune.randint(-10, 11).
"""

import sys

import numpy as np
from ray import tune

step = int(sys.argv[1]) if len(sys.argv) > 1 else 1

np.random.seed(0)
values = [tune.quniform(-10, 10, step).sample() for _ in range(100)]
unrounded = [value for value in values if value % step]
assert not unrounded, f"{len(unrounded)} of 100 values are not multiples of {step}"
assert len(set(values)) > 5, values
