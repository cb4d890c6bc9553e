# /// script
# dependencies = ["gymnasium"]
#
# [tool.repro]
# title = "A Dict space's keys() denies having its own keys"
# source = "https://github.com/Farama-Foundation/Gymnasium/issues/579"
# subject = "gymnasium"
# reported = "0.28.1"
# releases = ">=0.26.1"
# affected = ["<0.29.0"]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "'speed' is not in keys"
#
# [tool.repro.controls]
# inner-mapping = ["--inner"]
# ///
"""`key in space.keys()` is false for every key of a Dict space.

Cause: Dict inherits keys() from Mapping, whose view answers `in` by asking the space. For a space,
`in` means "is a valid sample", and a key is not one.

Workaround: ask `space.spaces`, the plain mapping inside.
"""

import sys

from gymnasium import spaces

space = spaces.Dict({"gear": spaces.Discrete(5), "speed": spaces.Discrete(90)})
keys = space.spaces.keys() if "--inner" in sys.argv else space.keys()

assert sorted(keys) == ["gear", "speed"]
assert "fuel" not in keys
assert "speed" in keys, "'speed' is not in keys()"
