import gymnasium as gym
import numpy as np


def make(env_id):
    return gym.wrappers.RecordEpisodeStatistics(gym.make(env_id))


def physics(env):
    return {"gravity": env.gravity, "masspole": env.masspole}


def rollout(env_id, seed, n_envs, steps=200):
    envs = gym.vector.SyncVectorEnv([lambda: gym.make(env_id) for _ in range(n_envs)])
    envs.reset(seed=seed)
    rng = np.random.default_rng(seed)
    total = 0.0
    for _ in range(steps):
        _, reward, *_ = envs.step(rng.integers(0, 2, n_envs))
        total += float(reward.sum())
    return total
