# /// script
# requires-python = ">=3.7"
# dependencies = ["ray[rllib]", "torch"]
#
# [tool.repro]
# title = "Ray dies 100 s after it starts in a Windows venv"
# source = "https://github.com/ray-project/ray/issues/24361"
# subject = "ray"
# reported = "1.13.0"
# releases = ">=1.13.0,<=2.0.0"
# affected = [{releases = "<2.0.0", platform = "windows"}]
# timeout = 900
# memory = "6GiB"
#
# [[tool.repro.symptom]]
# output = "The raylet exited immediately because the Ray agent failed"
#
# [tool.repro.controls]
# no-launcher = ["--no-launcher"]
# ///
"""PPO trains on CartPole for about 100 s, and then the whole Ray node goes down.

Cause: in a Windows venv, python.exe is a launcher that starts the real interpreter as its child.
The raylet waits for its agent to register under the launcher's pid, the agent registers under its
own, and when the 100 s limit passes the raylet kills the agent and exits with it. RLlib only has to
be busy for that long.

Workaround: upgrade to ray 2.0.0, or use an interpreter without a launcher, such as conda's. The
control does that for Ray's own processes.
"""

import os
import sys
import sysconfig
import time

import ray

try:
    from ray.rllib.algorithms.ppo import PPO
except ImportError:
    from ray.rllib.agents.ppo import PPOTrainer as PPO

PAST_REGISTRATION_LIMIT = 115

if "--no-launcher" in sys.argv and os.name == "nt":
    os.environ["PYTHONPATH"] = sysconfig.get_path("purelib")
    sys.executable = sys._base_executable

ray.init(num_cpus=2, object_store_memory=100 * 2**20, include_dashboard=False)
deadline = time.monotonic() + PAST_REGISTRATION_LIMIT
trainer = PPO(
    env="CartPole-v0",
    config={"framework": "torch", "num_workers": 1, "train_batch_size": 256, "num_sgd_iter": 1},
)

steps = 0
while True:
    past_limit = time.monotonic() > deadline
    before, steps = steps, trainer.train()["timesteps_total"]
    assert steps > before, "the rollout worker took no steps"
    if past_limit:
        break
    time.sleep(5)  # The bug needs time to pass, not work to be done.
print("trained for", steps, "steps")
