"""The variables by which a trial finds the libraries and programs that come with its Python."""

from collections.abc import Mapping

from harness.environments.target import Interpreter
from harness.environments.tools import library_variables


def python_variables(python: Interpreter, variables: Mapping[str, str]) -> dict[str, str]:
    """Return a trial's variables, with what its Python needs in order to start on this host."""
    result = dict(variables)
    for name, folder in library_variables(python.executable).items():
        result[name] = ":".join(filter(None, (folder, result.get(name))))
    return result
