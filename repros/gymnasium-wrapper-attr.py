# /// script
# dependencies = ["gymnasium"]
#
# [tool.repro]
# title = "set_wrapper_attr skips the outermost wrapper"
# source = "https://github.com/Farama-Foundation/Gymnasium/pull/1293"
# subject = "gymnasium"
# reported = "1.0.0"
# releases = ">=1.0.0"
# affected = [">=1.0.0,<1.1.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "the bonus is still 0"
#
# [tool.repro.controls]
# wrapped-again = ["--wrap-again"]
# ///
"""set_wrapper_attr silently leaves an attribute of the outermost wrapper as it was.

Cause: the search for the attribute's owner starts one level down, at `self.env`. It finds nothing,
and puts the value on the base environment, where the wrapper never looks. The method is new in
1.0.0, so the window has no earlier end.

Workaround: assign to the attribute directly, or add an empty gymnasium.Wrapper on the outside.
"""

import sys

import gymnasium


class Bonus(gymnasium.RewardWrapper):
    bonus = 0

    def reward(self, reward):
        return reward + self.bonus


env = Bonus(gymnasium.make("CartPole-v1"))
if "--wrap-again" in sys.argv:
    env = gymnasium.Wrapper(env)

env.reset(seed=0)
plain = env.step(0)[1]
env.set_wrapper_attr("bonus", 10)
bonus = env.step(1)[1] - plain

assert plain == 1
assert bonus == 10, f"the bonus is still {bonus:g}"
