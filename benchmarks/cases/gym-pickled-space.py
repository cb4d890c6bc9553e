# /// script
# dependencies = ["gym"]
#
# [tool.repro]
# source = "https://github.com/openai/gym/pull/2639"
# subject = "gym"
# reported = "0.22.0"
# releases = ">=0.17.0,<=0.26.2"
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "Generator' object has no attribute 'randint'"
# ///
"""A seeded space should still be usable after a pickle round trip."""

import pickle

from gym.spaces import Discrete

space = Discrete(6)
space.seed(11)
restored = pickle.loads(pickle.dumps(space))
assert restored.sample() == space.sample()
