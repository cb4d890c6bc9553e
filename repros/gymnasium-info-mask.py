# /// script
# dependencies = ["gymnasium"]
#
# [tool.repro]
# title = "Vector infos cannot become a list when a key has no mask"
# source = "https://github.com/Farama-Foundation/Gymnasium/pull/1466"
# subject = "gymnasium"
# reported = "1.2.1"
# releases = ">=0.26.1"
# affected = ["<1.2.2"]
#
# [[tool.repro.symptom]]
# raises = "KeyError"
# match = "_lives"
# frame = "_convert_info_to_list"
#
# [tool.repro.controls]
# with-mask = ["--mask"]
# ///
"""DictInfoToList (VectorListInfo before 1.0) raises KeyError for an info key without a mask.

Cause: for each key it reads `_key`, the array that says which environments reported it. Gymnasium's
own vector environments always write that array; one that fills in a key for the whole batch has no
reason to.

Workaround: add `info["_key"]`, an array of True, beside each such key.
"""

import sys

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv

if gymnasium.__version__.startswith("0."):
    from gymnasium.wrappers import VectorListInfo as DictInfoToList
else:
    from gymnasium.wrappers.vector import DictInfoToList


class Arcade(SyncVectorEnv):
    def reset(self, **options):
        observations, info = super().reset(**options)
        info["lives"] = np.array([3, 5])
        if "--mask" in sys.argv:
            info["_lives"] = np.array([True, True])
        return observations, info


envs = DictInfoToList(Arcade([lambda: gymnasium.make("CartPole-v1")] * 2))
_, infos = envs.reset(seed=0)

assert infos == [{"lives": 3}, {"lives": 5}], infos
