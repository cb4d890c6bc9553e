# /// script
# dependencies = ["stable-baselines3", "moviepy", "pygame"]
#
# [tool.repro]
# title = "VecVideoRecorder writes each video over the last"
# source = "https://github.com/DLR-RM/stable-baselines3/issues/2061"
# subject = "stable-baselines3"
# reported = "2.4.0"
# releases = ">=2.3.0"
# affected = [">=2.4.0,<2.4.1"]
# env = { SDL_VIDEODRIVER = "dummy", SDL_AUDIODRIVER = "dummy" }
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "3 recordings left 1 file"
#
# [tool.repro.controls]
# one-recording = ["1"]
# ///
"""However many recordings VecVideoRecorder makes, one file is left.

Cause: the recorder, rewritten in 2.4.0, works out the file's name once, in its constructor, so
every video is named after step 0.

Workaround: set `env.video_path` to a new name before each recording ends.
"""

import sys
from pathlib import Path

from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecVideoRecorder

recordings = int(sys.argv[1]) if sys.argv[1:] else 3
env = VecVideoRecorder(
    make_vec_env("CartPole-v1"),
    "videos",
    record_video_trigger=lambda step: step % 10 == 0,
    video_length=3,
)
env.reset()
for _ in range(10 * recordings - 1):
    env.step([env.action_space.sample()])
env.close()

videos = [path for path in Path("videos").glob("*.mp4") if path.stat().st_size > 0]
assert len(videos) == recordings, f"{recordings} recordings left {len(videos)} file(s)"
