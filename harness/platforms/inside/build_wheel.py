"""Calls a build backend (PEP 517) on the project in ./source.

usage: build_wheel.py (requires|wheel) BACKEND [BACKEND_PATH...]
"""

import importlib
import os
import sys

out = os.path.abspath("out")
os.makedirs(out, exist_ok=True)
os.chdir("source")
step, name = sys.argv[1:3]
sys.path[:1] = [os.path.abspath(folder) for folder in sys.argv[3:]]
module, _, attributes = name.partition(":")
backend = importlib.import_module(module)
for attribute in filter(None, attributes.split(".")):
    backend = getattr(backend, attribute)
if step == "wheel":
    backend.build_wheel(out)
else:
    requires = getattr(backend, "get_requires_for_build_wheel", lambda: ())()
    with open(os.path.join(out, "requires.txt"), "w", encoding="utf-8") as file:
        file.write("\n".join(requires))
