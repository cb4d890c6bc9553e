# /// script
# requires-python = ">=3.7"
# dependencies = ["stable-baselines3"]
#
# [tool.repro]
# title = "A replay buffer saved on the GPU stays there when the model is loaded on the CPU"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/1561"
# subject = "stable-baselines3"
# reported = "2.0.0"
# releases = ">=2.0.0"
# affected = ["<2.2.0"]
# needs = ["cuda"]
#
# [[tool.repro.symptom]]
# raises = "RuntimeError"
# match = "Expected all tensors to be on the same device"
#
# [tool.repro.controls]
# same-device = ["--load-on", "cuda"]
# moved-buffer = ["--move-buffer"]
# ///
"""SAC is saved on a GPU with its replay buffer, loaded on the CPU, and fails at its next update.

Cause: the buffer is pickled whole, with the device that it hands its samples to, and
load_replay_buffer leaves that device as it was. The samples go to the GPU and the networks are on
the CPU. The report met it on a machine with no GPU, where the same samples fail to be moved at all.

Workaround: set model.replay_buffer.device = model.device after loading.
"""

import argparse

import gymnasium
from stable_baselines3 import SAC

parser = argparse.ArgumentParser()
parser.add_argument("--load-on", default="cpu")
parser.add_argument("--move-buffer", action="store_true")
args = parser.parse_args()

saved = SAC("MlpPolicy", "Pendulum-v1", buffer_size=1000, learning_starts=10, device="cuda")
assert saved.device.type == "cuda", "stable-baselines3 fell back to the CPU"
saved.learn(20)
saved.save("model")
saved.save_replay_buffer("buffer")

model = SAC.load("model", env=gymnasium.make("Pendulum-v1"), device=args.load_on)
model.load_replay_buffer("buffer")
if args.move_buffer:
    model.replay_buffer.device = model.device

updates = model._n_updates
model.learn(5, reset_num_timesteps=False)
assert model._n_updates > updates, "the loaded model did not train"
