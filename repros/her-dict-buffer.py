# /// script
# requires-python = ">=3.6"
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "DDPG with HER fails in DictReplayBuffer when its buffer is passed by position"
# subject = "stable-baselines3"
# reported = "1.1.0"
# releases = ">=1.1.0"
# affected = [">=1.1.0"]
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'dict' object cannot be interpreted as an integer"
# frame = "buffers.py"
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "unsupported operand type.* for //: 'dict' and 'int'"
# frame = "buffers.py"
#
# [tool.repro.controls]
# keywords = ["--keywords"]
# ///
"""DDPG with HER and a Dict observation raises a TypeError while it builds its replay buffer.

Cause: not the image in the observation, as the report supposed. The buffer's class and its
arguments are passed by position, so they land in `learning_rate` and `buffer_size`, and the
buffer is asked to hold a dict's worth of steps. Nothing checks either argument. The message
changes in 1.4.0, which first divides the size among the environments.

Workaround: pass `replay_buffer_class=` and `replay_buffer_kwargs=` by keyword.
"""

import sys

import numpy as np
import stable_baselines3
import torch
from stable_baselines3 import DDPG, HerReplayBuffer

GYMNASIUM = not stable_baselines3.__version__.startswith("1.")
if GYMNASIUM:
    from gymnasium import Env, spaces
else:
    from gym import Env, spaces


class Camera(Env):
    goal = spaces.Box(0, 1, (3,), np.float32)
    observation_space = spaces.Dict(
        {"observation": spaces.Box(0, 1, (64, 64, 4), np.float32), "achieved_goal": goal, "desired_goal": goal}
    )
    action_space = spaces.Box(-1, 1, (2,), np.float32)

    def reset(self, **options):
        self.steps = 0
        seen = self.observation_space.sample()
        return (seen, {}) if GYMNASIUM else seen

    def step(self, action):
        self.steps += 1
        seen, done = self.observation_space.sample(), self.steps == 5
        return (seen, 0.0, done, False, {}) if GYMNASIUM else (seen, 0.0, done, {})

    def compute_reward(self, achieved_goal, desired_goal, info):
        return -np.abs(achieved_goal - desired_goal).sum(axis=-1)


her = {"n_sampled_goal": 4, "goal_selection_strategy": "future"}
if stable_baselines3.__version__ < "1.8":
    her.update(online_sampling=True, max_episode_length=5)
small = {"learning_starts": 10, "batch_size": 8, "policy_kwargs": {"net_arch": [8]}}

if "--keywords" in sys.argv:
    model = DDPG(
        "MultiInputPolicy",
        Camera(),
        replay_buffer_class=HerReplayBuffer,
        replay_buffer_kwargs=her,
        buffer_size=100,
        **small,
    )
else:
    model = DDPG("MultiInputPolicy", Camera(), HerReplayBuffer, her, **small)

model.learn(20)
assert isinstance(model.replay_buffer, HerReplayBuffer), "HER was not used"
assert model._n_updates > 0, "the policy was never updated"
assert model.device.type == ("cuda" if torch.cuda.is_available() else "cpu")
print("made", model._n_updates, "updates on", model.device)
