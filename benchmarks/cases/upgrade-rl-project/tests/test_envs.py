from rlproj import envs


def test_eval_env(cfg):
    assert envs.make(cfg["eval_env"]).reset(seed=0)[0] == 36


def test_physics(env):
    assert envs.physics(env)["gravity"] == 9.8


def test_golden_rollout(cfg):
    assert envs.rollout(cfg["train_env"], cfg["seed"], cfg["n_envs"]) == 800.0
