# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "SAC cannot train on a float64 action space"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/1145"
# subject = "stable-baselines3"
# reported = "1.6.2"
# affected = [">=0.8.0,<2.1.0"]
#
# [[tool.repro.symptom]]
# raises = "RuntimeError"
# match = "Double.*Float|Float.*Double"
# frame = "sac.py"
#
# [tool.repro.controls]
# float32 = ["float32"]
# ///
"""SAC collects steps from an environment with float64 actions, then fails at its first update.

Cause: the replay buffer stores actions in the space's own type and hands them to the critic, whose
weights are float32. Observations are converted on the way; actions are not.

Workaround: declare the action space as float32.
"""

import sys

import numpy as np
import stable_baselines3

if int(stable_baselines3.__version__.split(".")[0]) >= 2:
    import gymnasium as gym
else:
    import gym

dtype = np.dtype(sys.argv[1] if sys.argv[1:] else "float64")
env = gym.Wrapper(gym.make("MountainCarContinuous-v0"))
env.action_space = gym.spaces.Box(-1.0, 1.0, shape=(1,), dtype=dtype)

model = stable_baselines3.SAC("MlpPolicy", env, buffer_size=50, learning_starts=8, batch_size=4)
before = model.policy.parameters_to_vector()
model.learn(12)

assert model.action_space.dtype == dtype
assert not np.array_equal(before, model.policy.parameters_to_vector()), "nothing was learnt"
