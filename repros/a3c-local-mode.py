# /// script
# requires-python = ">=3.6"
# dependencies = ["ray[rllib]", "torch"]
#
# [tool.repro]
# title = "A3C crashes under local_mode"
# source = "https://github.com/ray-project/ray/issues/4917"
# subject = "ray"
# reported = "0.7.2"
# releases = ">=0.6.3,<2.8"
# affected = ["<0.7.7"]
# timeout = 120
# env = {RAY_USAGE_STATS_ENABLED = "0", OMP_NUM_THREADS = "1"}
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "unhashable type: 'list'"
# frame = "async_gradients_optimizer.py"
#
# [[tool.repro.symptom]]
# # Inside a RayTaskError, which is itself a TypeError only from 0.7.6.
# match = "TypeError: 'LocalModeObjectID' object is not"
# frame = "async_gradients_optimizer.py"
#
# [tool.repro.controls]
# pg = ["--trainer", "PG"]
# cluster = ["--no-local-mode"]
# ///
"""RLlib's A3C raises a TypeError on its first step under ray.init(local_mode=True).

Cause: local mode did not imitate object handles. Up to ray 0.7.2 a task returns its
value in place of a handle, and A3C uses that value, which holds a list, as a dict key.
The report was closed as fixed in 0.7.3, but only the message changes there: tasks now
return handles, yet a handle passed to another task arrives unresolved, so gradients
are computed on the handle instead of the batch. 0.7.7 resolves such arguments.

Workaround: leave local mode off, or debug with a synchronous trainer such as PG.
"""

import argparse

import ray

try:
    from ray.tune.registry import get_trainable_cls as trainer_class
except ImportError:
    from ray.rllib.agents.registry import get_agent_class as trainer_class

parser = argparse.ArgumentParser()
parser.add_argument("--trainer", default="A3C")
parser.add_argument("--no-local-mode", dest="local_mode", action="store_false")
args = parser.parse_args()
release = tuple(int(part) for part in ray.__version__.split(".")[:3] if part.isdigit())

config = {"num_workers": 1, "sample_async": False}
if release >= (0, 8, 6):
    config["framework"] = "torch"
elif release >= (0, 6, 4) or args.trainer == "A3C":  # until then, PG had only TensorFlow
    config["use_pytorch"] = True
if args.trainer == "A3C":
    # With no minimum time an iteration can end before it takes a step.
    config["min_iter_time_s" if release < (2,) else "min_time_s_per_iteration"] = 1
    config["optimizer"] = {"grads_per_step": 2}

ray.init(local_mode=args.local_mode, num_cpus=1, object_store_memory=100 * 2**20)
trainer = trainer_class(args.trainer)(env="CartPole-v0", config=config)
steps = trainer.train()["timesteps_total"]
assert steps > 0, "the trainer took no step"
print("trained for", steps, "steps")
