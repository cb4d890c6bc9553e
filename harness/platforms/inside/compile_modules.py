"""Compiles N.py, which is the module on line N of modules.txt, into N.pyc. It leaves out any that fails or warns."""

import gc
import os
import py_compile
import warnings

gc.disable()
with open("modules.txt", encoding="utf-8", errors="surrogateescape") as listing:
    modules = listing.read().split("\n")
for number, module in enumerate(modules):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        py_compile.compile("%d.py" % number, "%d.pyc" % number, dfile=module, optimize=0)
    if caught and os.path.exists("%d.pyc" % number):  # with bytecode, a script would no longer see the warning
        os.remove("%d.pyc" % number)
