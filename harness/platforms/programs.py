"""The variables by which a trial on the host finds the libraries and programs that come with its Python."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness.environments.target import Interpreter
from harness.environments.tools import library_variables

# Where a loader, a compiler and a build tool look, and the folder of a conda prefix that each is shown.
_SEARCH_PATHS = {
    "LD_LIBRARY_PATH": "lib",
    "LIBRARY_PATH": "lib",
    "CPATH": "include",
    "PKG_CONFIG_PATH": "lib/pkgconfig",
    "CMAKE_PREFIX_PATH": "",
}


def python_variables(python: Interpreter, variables: Mapping[str, str]) -> dict[str, str]:
    """Return a trial's variables with what its Python needs in order to start, and with `Interpreter.programs`."""
    result = dict(variables)
    if python.programs:
        folders = ("Library/bin", "Scripts") if os.name == "nt" else ("bin",)
        venv, *rest = result["PATH"].split(os.pathsep)  # the programs may bring a Python, which must not hide ours
        result["PATH"] = os.pathsep.join([venv, *(str(Path(python.programs, each)) for each in folders), *rest])
        for name, folder in _SEARCH_PATHS.items() if os.name != "nt" else ():
            result[name] = os.pathsep.join(filter(None, (result.get(name), str(Path(python.programs, folder)))))
    for name, folder in library_variables(python.executable).items():
        result[name] = os.pathsep.join(filter(None, (folder, result.get(name))))
    return result
