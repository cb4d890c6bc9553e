# /// script
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "EvalCallback fails when VecNormalize normalises only rewards"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/912"
# subject = "stable-baselines3"
# reported = "1.5.0"
# releases = ">=1.3.0"
# affected = [">=1.5.0,<1.6.0"]
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "no attribute 'obs_rms'"
# frame = "sync_envs_normalization"
#
# [tool.repro.controls]
# observations-too = ["--norm-obs"]
# ///
"""With VecNormalize(norm_obs=False), training stops at the first evaluation.

Cause: 1.5.0 stopped creating obs_rms when observations are not normalised, but
sync_envs_normalization still copies it to the evaluation environment. EvalCallback rewords the
error as the two environments being wrapped differently, which they are not.

Workaround: set `env.obs_rms = None` on the training environment.
"""

import sys

from stable_baselines3 import A2C
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

norm_obs = "--norm-obs" in sys.argv
train_env = VecNormalize(make_vec_env("CartPole-v1"), norm_obs=norm_obs)
eval_env = VecNormalize(make_vec_env("CartPole-v1"), norm_obs=norm_obs, training=False)
evaluation = EvalCallback(eval_env, eval_freq=10, n_eval_episodes=1)
A2C("MlpPolicy", train_env, seed=0).learn(10, callback=evaluation)

assert evaluation.last_mean_reward > 0, "no evaluation ran"
assert eval_env.ret_rms.count == train_env.ret_rms.count > 1, "the statistics were not copied"
