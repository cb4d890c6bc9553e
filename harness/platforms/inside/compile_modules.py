"""Compiles the module on line N of modules.txt, a path within site-packages, into N.pyc."""

import os
import py_compile
import sys
import warnings

site_packages = os.path.join(os.path.dirname(os.path.dirname(sys.executable)), sys.argv[1])
with open("modules.txt", encoding="utf-8") as listing:
    modules = listing.read().splitlines()
for number, module in enumerate(modules):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        py_compile.compile(os.path.join(site_packages, module), "%d.pyc" % number, dfile=module)
    if caught and os.path.exists("%d.pyc" % number):  # with bytecode, a script would no longer see the warning
        os.remove("%d.pyc" % number)
