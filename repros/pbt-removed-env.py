# /// script
# requires-python = ">=3.7"
# dependencies = ["ray[rllib]", "torch"]
#
# [tool.repro]
# title = "Tune returns a best result although its only trial died on a removed environment"
# subject = "ray"
# reported = "2.0.0"
# releases = ">=2.0.0"
# affected = ["<2.3.0", ">=2.6.0"]
# timeout = 300
# env = {RAY_USAGE_STATS_ENABLED = "0", OMP_NUM_THREADS = "1"}
#
# [[tool.repro.symptom]]
# exit = 0
# output = ["exit 0 with the best result of a trial that failed", "DeprecatedEnv"]
#
# [tool.repro.controls]
# cartpole = ["CartPole-v1"]
# ///
"""Ray's population-based-training example exits 0, with None as its best hyperparameters.

The example asked for Humanoid-v1, an id that gym had long since removed, so the trial
dies in a worker. The bug is the silence: a release is clean when that error reaches the
caller.

Cause: Tuner.fit() does not raise for failed trials, and when there is only one trial
get_best_result() returns it without looking at it. With two samples it raises. That
releases such as 2.4 are clean is an accident: they build the environment in the driver,
to see whether it is an Atari game, and catch too narrow an error there.

Workaround: check ResultGrid.errors after fit(), and use a current environment id.
"""

import sys
import traceback

import ray
from ray import air, tune
from ray.rllib.algorithms.ppo import PPO
from ray.tune.schedulers import PopulationBasedTraining

REMOVED = "Humanoid-v1"
env = sys.argv[1] if len(sys.argv) > 1 else REMOVED
RunConfig = getattr(tune, "RunConfig", None) or air.RunConfig

space = {"env": env, "framework": "torch", "lr": 1e-4, "num_workers": 0}
space.update(train_batch_size=128, num_sgd_iter=1)
scheduler = PopulationBasedTraining(hyperparam_mutations={"lr": [1e-3, 1e-4]})

ray.init(num_cpus=1, include_dashboard=False, object_store_memory=100 * 2**20)
tuner = tune.Tuner(
    PPO,
    param_space=space,
    tune_config=tune.TuneConfig(metric="training_iteration", mode="max", scheduler=scheduler, num_samples=1),
    run_config=RunConfig(stop={"training_iteration": 1}, verbose=0),
)
try:
    best = tuner.fit().get_best_result()
except Exception:
    if env != REMOVED or "DeprecatedEnv" not in traceback.format_exc():
        raise
    print("the environment's error reached the caller")
    sys.exit()

if env == REMOVED:
    assert "Humanoid" in str(best.error), best.error
    print("exit 0 with the best result of a trial that failed; its hyperparameters:", best.config)
else:
    assert not best.error, best.error
    steps = best.metrics.get("timesteps_total") or best.metrics["num_env_steps_sampled_lifetime"]
    assert steps >= 128, best
    print("trained for", steps, "steps")
