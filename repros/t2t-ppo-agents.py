# /// script
# requires-python = ">=3.6,<3.8"
# dependencies = ["tensor2tensor", "tensorflow<2", "gym[atari]"]
#
# [tool.repro]
# title = "Model-based RL asserts when the PPO agent count does not divide the epoch length"
# source = "https://github.com/tensorflow/tensor2tensor/issues/1891"
# subject = "tensor2tensor"
# reported = "1.13.4"
# releases = ">=1.10.0"
# affected = [">=1.10.0"]
# timeout = 240
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "epoch_length will be distributed amongst"
# frame = "define_collect"
#
# [tool.repro.controls]
# divisor = ["real_ppo_effective_num_agents=400"]
# longer-epoch = ["real_ppo_epoch_length=3328"]
# ///
"""tensor2tensor's model-based RL stops at an assertion when given 256 PPO agents.

Cause: one rollout of real_ppo_epoch_length steps (3200) is cut into equal parts, one
for each agent, so the count must divide that length. The message does not say so, and
the report takes it for an upper limit. It is not one: 256 fails where 400 is accepted.

Workaround: choose a divisor of the epoch length, or make the length a multiple of the
count (3328 = 13 * 256).

The check is made while PPO's graph is built, so the script stops before that graph
runs: training hundreds of agents needs more memory than most machines have.
"""

import sys

import tensorflow as tf
from tensor2tensor.rl import trainer_model_based, trainer_model_based_params

open_session = tf.Session.__init__


def stop_before_training(session, *args, **kwargs):
    """Exit at the first session whose graph can update a policy."""
    updates = [op for op in tf.get_default_graph().get_operations() if "ApplyAdam" in op.type]
    if updates:
        print("built PPO's graph, with", len(updates), "weight updates")
        sys.exit()
    open_session(session, *args, **kwargs)


tf.Session.__init__ = stop_before_training

hparams = trainer_model_based_params.rlmb_base_stochastic_discrete()
hparams.parse("game=pong,real_ppo_effective_num_agents=256")
for override in sys.argv[1:]:
    hparams.parse(override)

tf.flags.FLAGS(sys.argv[:1])
trainer_model_based.training_loop(hparams, "output")
sys.exit("the loop ended without building PPO's graph")
