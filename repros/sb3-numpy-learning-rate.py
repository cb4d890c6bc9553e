# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "A model whose schedule returns a numpy scalar saves but does not load"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/1900"
# subject = "stable-baselines3"
# reported = "2.3.0"
# releases = ">=2.1.0"
# affected = [">=2.3.0,<2.3.2"]
#
# [[tool.repro.symptom]]
# raises = "UnpicklingError"
# match = "Weights only load failed"
# frame = "save_util.py"
#
# [tool.repro.controls]
# python-float = ["--float"]
# ///
"""A learning-rate schedule written with numpy makes the saved model unreadable.

Cause: the schedule's value goes into the optimizer's state as it is, a numpy.float64. 2.3.0 began
to read that state with torch.load(weights_only=True), which refuses numpy's types.

Workaround: return float(...) from the schedule.
"""

import sys

import numpy as np
from stable_baselines3 import PPO

number = float if "--float" in sys.argv else np.float64
model = PPO("MlpPolicy", "CartPole-v1", learning_rate=lambda left: number(np.sqrt(left) / 1024))
model.save("model.zip")
loaded = PPO.load("model.zip")

assert loaded.policy.optimizer.param_groups[0]["lr"] == 1 / 1024
assert np.array_equal(loaded.policy.parameters_to_vector(), model.policy.parameters_to_vector())
