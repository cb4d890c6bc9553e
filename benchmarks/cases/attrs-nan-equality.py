# /// script
# dependencies = ["attrs"]
#
# [tool.repro]
# source = "https://github.com/python-attrs/cattrs/issues/575"
# subject = "attrs"
# reported = "25.2.0"
# releases = ">=19.1.0,<=26.1.0"
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "copy differs from its original"
# ///
"""A record holding a missing (NaN) reading should still equal its own shallow copy."""

import copy

import attr


@attr.s
class Reading:
    value = attr.ib()


first = Reading(float("nan"))
assert copy.copy(first) == first, "copy differs from its original"
