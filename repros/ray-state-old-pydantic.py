# /// script
# requires-python = ">=3.8,<3.12"
# dependencies = ["ray", "pydantic==1.8.2"]
#
# [tool.repro]
# title = "Ray's state API cannot be imported when pydantic 1.8 is installed"
# source = "https://github.com/ray-project/ray/issues/42413"
# subject = "ray"
# reported = "2.9.0"
# releases = ">=2.5.0,<=2.10.0"
# affected = [
#   {releases = ">=2.6.0,<2.7.0", with = ["pydantic<1.9"]},
#   {releases = ">=2.8.0,<2.9.2", with = ["pydantic<1.9"]},
# ]
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "module 'pydantic' has no attribute '__version__'"
# frame = "ray/util/state/common.py"
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "module 'pydantic' has no attribute '_internal'"
# frame = "pydantic_compat.py"
#
# [[tool.repro.symptom]]
# raises = "ModuleNotFoundError"
# match = "No module named 'pydantic.v1'"
# frame = "pydantic_compat.py"
#
# [tool.repro.controls]
# with-version = ["--set-version"]
# ///
"""Importing ray.util.state fails when pydantic is older than 1.9.

Cause: Ray tells pydantic 1 from 2 by pydantic.__version__, which 1.8 does not have.
The bug came twice. Ray 2.6 reads the attribute unguarded, and 2.7 mends that. From 2.8
a new compatibility module takes a missing attribute to mean pydantic 2, and reaches for
parts of it. The report says that the ray command dies, but on 2.9 the error is an
ImportError, which the command swallows: it only loses "ray list" and its kin.

Workaround: install pydantic 1.9 or later.
"""

import sys

import pydantic

if "--set-version" in sys.argv:
    pydantic.__version__ = pydantic.VERSION

from ray.util.state.common import ListApiOptions

assert ListApiOptions(limit=5).limit == 5
