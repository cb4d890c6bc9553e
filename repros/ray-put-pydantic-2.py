# /// script
# requires-python = ">=3.7,<3.11"
# dependencies = ["ray", "pydantic>=2,<2.1"]
#
# [tool.repro]
# title = "ray.put fails for any value when pydantic 2 is installed"
# source = "https://github.com/ray-project/ray/issues/37239"
# subject = "ray"
# reported = "2.3.1"
# releases = ">=1.13.0,<2.7"
# affected = [{releases = "<2.6.0", with = ["pydantic>=2"]}]
# as-of = "2023-08-16"
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "module 'pydantic.fields' has no attribute 'ModelField'"
# frame = "serialization_addons.py"
#
# [tool.repro.controls]
# without-pydantic = ["--hide-pydantic"]
# ///
"""Ray cannot serialise anything once pydantic 2 is installed, used or not.

Cause: on first use Ray registers a serialiser for pydantic.fields.ModelField if
pydantic can be imported, and pydantic 2 removed that class. The affected releases are
older than pydantic 2, so this repro takes its dependencies from a fixed, later date.

Workaround: install "pydantic<2".
"""

import sys

if "--hide-pydantic" in sys.argv:
    sys.modules["pydantic"] = None

import ray

ray.init(
    local_mode=True,
    num_cpus=1,
    include_dashboard=False,
    object_store_memory=100 * 2**20,
)
assert ray.get(ray.put([1, 2, 3])) == [1, 2, 3]
