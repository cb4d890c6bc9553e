# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "A model built with net_arch=None cannot be loaded"
# source = "https://github.com/DLR-RM/stable-baselines3/pull/1937"
# subject = "stable-baselines3"
# reported = "2.3.2"
# releases = ">=1.6.0"
# affected = [">=1.8.0,<2.4.0"]
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'NoneType' has no len"
# frame = "base_class.py"
#
# [tool.repro.controls]
# left-out = ["--leave-out"]
# ///
"""Spelling out the default, policy_kwargs={"net_arch": None}, gives a model that load() rejects.

Cause: load() converts the older list form of net_arch, and takes the length of the saved value
before looking at what it is.

Workaround: leave the key out. For a file that exists, load(..., custom_objects={"policy_kwargs": {}}).
"""

import sys

import numpy as np
from stable_baselines3 import PPO

policy_kwargs = {} if "--leave-out" in sys.argv else {"net_arch": None}
model = PPO("MlpPolicy", "CartPole-v1", policy_kwargs=policy_kwargs)
model.save("model.zip")
loaded = PPO.load("model.zip")

assert np.array_equal(loaded.policy.parameters_to_vector(), model.policy.parameters_to_vector())
