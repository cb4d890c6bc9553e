# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "A model saved on Python 3.7 cannot be loaded on 3.8 or later"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/1122"
# subject = "stable-baselines3"
# reported = "1.6.2"
# releases = ">=1.0,<2"
# affected = [{releases = ">=1.0,<1.7.0", python = ">=3.8"}]
# unknown = ["<1.0"]
# prepare = { release = "1.0", python = "3.7", args = ["save"] }
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# frame = "get_schedule_fn"
#
# [tool.repro.controls]
# schedules-replaced = ["replace"]
# ///
"""A PPO model saved by 1.0 on Python 3.7 fails an assertion when loaded on a later Python.

Run it with the argument `save` in the old environment first.

Cause: the schedules are saved as pickled functions, and code objects changed in Python 3.8. load()
warns that it cannot read them, then stores the last object that it could read in their place.
That object is no schedule. The window starts before 1.0, but an older release cannot be expected
to read this file; 2.0 moved from gym, whose spaces the file holds, to gymnasium.

Workaround: load(..., custom_objects={"lr_schedule": ..., "clip_range": ...}).
"""

import sys

import numpy as np
from stable_baselines3 import PPO


def weights(model):
    return model.policy.parameters_to_vector()


if "save" in sys.argv:
    model = PPO("MlpPolicy", "CartPole-v1", seed=0)
    model.save("model.zip")
    np.save("weights.npy", weights(model))
else:
    replaced = {"lr_schedule": lambda left: 3e-4, "clip_range": 0.2} if "replace" in sys.argv else None
    model = PPO.load("model.zip", custom_objects=replaced)
    assert np.array_equal(weights(model), np.load("weights.npy"))
