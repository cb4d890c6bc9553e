# /// script
# dependencies = ["gymnasium"]
#
# [tool.repro]
# source = "https://github.com/Farama-Foundation/Gymnasium/pull/1291"
# subject = "gymnasium"
# reported = "1.0.0"
# releases = ">=0.26.1,<=1.4.0"
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "keys were reordered"
# ///
"""A Dict space built from an OrderedDict should keep the order it was given."""

from collections import OrderedDict

from gymnasium import spaces

parts = OrderedDict([("wheel", spaces.Discrete(3)), ("brake", spaces.Discrete(2))])
order = list(spaces.Dict(parts).spaces)
assert order == ["wheel", "brake"], f"keys were reordered: {order}"
