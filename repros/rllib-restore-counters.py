# /// script
# requires-python = ">=3.6,<3.11"
# dependencies = ["ray[rllib]", "torch"]
#
# [tool.repro]
# title = "RLlib counts steps from zero again after restoring a checkpoint"
# source = "https://github.com/ray-project/ray/issues/29553"
# subject = "ray"
# reported = "2.0.1"
# releases = ">=1.11.0,<2.3"
# affected = [">=1.13.0,<2.1.0"]
# timeout = 180
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "128 steps before the checkpoint, 128 an iteration later"
#
# [tool.repro.controls]
# same-trainer = ["--same-trainer"]
# ///
"""A PPO trainer restored from a checkpoint reports timesteps_total from zero again.

A run that stops on timesteps_total therefore trains for too long after every restart.

Cause: the step counters used to live in the execution plan, whose state is saved. When
PPO moved to a plain training step they moved to the trainer's _counters, which
checkpoints left out.

Workaround: stop on training_iteration, which is restored.
"""

import sys

from ray.rllib.agents.ppo import PPOTrainer

CONFIG = {
    "env": "CartPole-v1",
    "framework": "torch",
    "num_workers": 0,
    "rollout_fragment_length": 128,
    "train_batch_size": 128,
    "num_sgd_iter": 1,
}

trainer = PPOTrainer(config=dict(CONFIG))
before = trainer.train()["timesteps_total"]
checkpoint = trainer.save("checkpoints")

if "--same-trainer" not in sys.argv:
    trainer = PPOTrainer(config=dict(CONFIG))
trainer.restore(checkpoint)
result = trainer.train()

after = result["timesteps_total"]
assert result["training_iteration"] == 2, "the checkpoint was not restored"
assert after == 2 * before > 0, f"{before} steps before the checkpoint, {after} an iteration later"
