# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "Loading a DQN with several environments shrinks its target update interval"
# source = "https://github.com/DLR-RM/stable-baselines3/pull/1463"
# subject = "stable-baselines3"
# reported = "1.8.0"
# releases = ">=1.4.0"
# affected = [">=1.4.0,<2.0.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "the interval was 400 when saved and is 100 when loaded"
#
# [tool.repro.controls]
# one-environment = ["1"]
# ///
"""Each save and load makes a DQN on four environments update its target four times as often.

Cause: setting up the model divides target_update_interval by the number of environments, in place.
The divided value is saved, and load() sets the model up again. DQN takes several environments from
1.4.0 on, so the window has no earlier end.

Workaround: pass the original value again, load(..., target_update_interval=1600).
"""

import sys

from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env

count = int(sys.argv[1]) if sys.argv[1:] else 4
envs = make_vec_env("CartPole-v1", n_envs=count)
model = DQN("MlpPolicy", envs, buffer_size=100, target_update_interval=1600)
model.save("model.zip")
loaded = DQN.load("model.zip", env=envs)

assert loaded.n_envs == count
before, after = model.target_update_interval, loaded.target_update_interval
assert before == after, f"the interval was {before} when saved and is {after} when loaded"
