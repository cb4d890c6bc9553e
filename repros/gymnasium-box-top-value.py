# /// script
# dependencies = ["gymnasium"]
#
# [tool.repro]
# title = "An integer Box bounded only above never samples its top value"
# source = "https://github.com/Farama-Foundation/Gymnasium/pull/249"
# subject = "gymnasium"
# reported = "0.27.1"
# releases = ">=0.26.1"
# affected = ["<0.28.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "the largest of 1000 samples is 4$"
#
# [tool.repro.controls]
# bounded-below = ["--bounded"]
# ///
"""Box(-inf, 5, dtype=int64) holds 5, but sample() stops at 4.

Cause: an integer sample is a real one rounded down, so the draw must reach up to `high + 1`. The
branch for two bounds does that; the branch for an upper bound alone draws below `high`.

Workaround: give the Box a finite lower bound.
"""

import sys

import numpy as np
from gymnasium.spaces import Box

low = 0 if "--bounded" in sys.argv else -np.inf
space = Box(low, 5, shape=(1000,), dtype=np.int64, seed=0)
sample = space.sample()

assert space.contains(np.full(1000, 5))
assert space.contains(sample)
assert sample.max() == 5, f"the largest of 1000 samples is {sample.max()}"
