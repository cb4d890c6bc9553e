import gymnasium as gym
import numpy as np

envs = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1")] * 4)
envs.reset(seed=7)
rng = np.random.default_rng(7)
ret = 0.0
for _ in range(200):
    _, reward, *_ = envs.step(rng.integers(0, 2, 4))
    ret = 0.99 * ret + np.float32(reward.sum())
print("return:", float(ret))
