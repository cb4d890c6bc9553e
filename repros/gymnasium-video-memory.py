# /// script
# dependencies = ["gymnasium", "moviepy"]
#
# [tool.repro]
# title = "RecordVideo keeps the frames of videos that it has already written"
# source = "https://github.com/Farama-Foundation/Gymnasium/issues/1377"
# subject = "gymnasium"
# reported = "1.1.1"
# releases = ">=0.26.1"
# affected = ["<1.2.0"]
#
# [[tool.repro.symptom]]
# value = 'the frames of (\S+) videos were in memory'
# above = 3
#
# [tool.repro.controls]
# collected = ["--collect"]
# ///
"""Memory grows by one uncompressed video for each episode that RecordVideo records.

Cause: the wrapper hands its frames to a moviepy clip, which refers to itself. Only the cycle
collector can free it, and that counts objects, not bytes, so it seldom runs. The script counts the
frames that are alive at once; a recorder needs one video's worth.

Workaround: call gc.collect() after each episode.
"""

import gc
import sys
import weakref
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.wrappers import RecordVideo

EPISODES, STEPS = 12, 200


class Screen(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    render_mode = "rgb_array"
    observation_space = action_space = gymnasium.spaces.Discrete(1)

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 0.0, False, False, {}

    def render(self):
        frame = np.zeros((16, 16, 3), np.uint8)
        frames[len(alive)] = frame
        alive.append(len(frames))
        return frame


frames, alive = weakref.WeakValueDictionary(), []
env = RecordVideo(gymnasium.wrappers.TimeLimit(Screen(), STEPS), "videos", episode_trigger=lambda episode: True)
for _ in range(EPISODES):
    env.reset()
    for _ in range(STEPS):
        env.step(0)
    if "--collect" in sys.argv:
        gc.collect()
env.close()

assert len([path for path in Path("videos").glob("*.mp4") if path.stat().st_size]) == EPISODES
print(f"the frames of {max(alive) * EPISODES / len(alive):.1f} videos were in memory at once")
