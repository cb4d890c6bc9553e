# /// script
# requires-python = ">=3.6"
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "The default replay buffer asks for 15 GiB for 64x64x4 images"
# subject = "stable-baselines3"
# reported = "1.1.0"
# releases = ">=1.1.0"
# affected = [">=1.1.0"]
# address-space = "12GiB"
#
# [[tool.repro.symptom]]
# raises = "MemoryError"
# match = 'Unable to allocate 15\.3 GiB'
#
# [tool.repro.controls]
# small-buffer = ["10000"]
# ///
"""DDPG with HER cannot allocate its replay buffer for small uint8 images.

Cause: the buffer is allocated whole, and its default size is a million steps. At 64x64x4
bytes an image, that is 16,384,000,000 bytes for the observations, and as many again for
the next observations. The address-space limit stands for a machine that refuses so much;
one that overcommits fails only later, as the buffer fills.

Workaround: pass a `buffer_size` that fits; 10,000 steps of these images take 330 MB.
"""

import sys

import numpy as np
import stable_baselines3
from stable_baselines3 import DDPG, HerReplayBuffer

GYMNASIUM = not stable_baselines3.__version__.startswith("1.")
if GYMNASIUM:
    from gymnasium import Env, spaces
else:
    from gym import Env, spaces


class Pixels(Env):
    goal = spaces.Box(-1, 1, (3,), np.float32)
    image = spaces.Box(0, 255, (64, 64, 4), np.uint8)
    observation_space = spaces.Dict({"observation": image, "achieved_goal": goal, "desired_goal": goal})
    action_space = goal

    def reset(self, **options):
        self.left = 4
        return (self.observation_space.sample(), {}) if GYMNASIUM else self.observation_space.sample()

    def step(self, action):
        self.left -= 1
        ended = (not self.left, False) if GYMNASIUM else (not self.left,)
        return (self.observation_space.sample(), -1.0, *ended, {})

    def compute_reward(self, achieved_goal, desired_goal, info):
        return -np.square(achieved_goal - desired_goal).sum(axis=-1)


model = DDPG(
    "MultiInputPolicy",
    Pixels(),
    replay_buffer_class=HerReplayBuffer,
    replay_buffer_kwargs={"max_episode_length": 4} if stable_baselines3.__version__ < "1.8" else {},
    learning_starts=8,
    batch_size=4,
    **({"buffer_size": int(sys.argv[1])} if sys.argv[1:] else {}),
)
model.learn(12)
assert model._n_updates > 0, "the policy was never updated"
print("trained with a buffer of", model.buffer_size, "steps")
