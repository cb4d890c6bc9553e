"""Pythons and venvs for a system that is not the host's: Windows under Wine, or an image."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath

import msgspec

from harness.environments import conda
from harness.environments.cache import Cache
from harness.environments.pythons import conda_spec
from harness.environments.target import Interpreter, Target
from harness.environments.venv import create_posix_venv
from harness.errors import Unavailable
from harness.platforms.layout import POSIX, WINDOWS

log = logging.getLogger(__name__)

# Runs a command of the harness's own in that system, with these folders mounted and writable. Raises HarnessError.
Execute = Callable[[Sequence[str], Mapping[PurePath, Path]], object]

# Some of the library is meant not to compile, so the status says only whether the Python starts.
_COMPILE = (
    "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), quiet=2, "
    "rx=re.compile('test|idlelib|lib2to3|tkinter|turtle|site-packages'))"
)


class GuestPythons:
    """The Pythons of one guest system, from conda-forge."""

    def __init__(self, cache: Cache, target: Target, execute: Execute) -> None:
        self._cache, self._target, self._execute = cache, target, execute
        self._windows = target.os == "windows"
        self.layout = WINDOWS if self._windows else POSIX
        self._program = "python.exe" if self._windows else "bin/python3"
        self.executable = str(self.layout.python / self._program)
        self._missing: dict[str, Unavailable] = {}
        self._found: dict[str, Interpreter] = {}

    def get(self, version: str) -> Interpreter:
        """Return the guest's Python, fetching it unless the cache has it whole. Raises Unavailable."""

        def finish(prefix: Path) -> None:
            log.info("fetched Python %s for %s", version, self._target.libc or self._target.os)
            self._execute([self.executable, "-I", "-c", _COMPILE], {self.layout.python: prefix})

        if version in self._missing:
            raise self._missing[version]
        if version in self._found:
            return self._found[version]
        guest = conda.Guest(self._target, self.layout.python)
        try:
            prefix = conda.install(self._cache, f"python-{version}", [conda_spec(version)], guest, finish)
        except Unavailable as error:
            self._missing[version] = error
            raise
        exact = next(prefix.glob("conda-meta/python-3*.json")).name.split("-")[1]
        self._found[version] = Interpreter(exact, str(prefix / self._program), str(prefix), self._target)
        return self._found[version]

    def create_venv(self, python: Interpreter, root: Path) -> None:
        """Make an empty venv. On Windows the interpreter does, since its python.exe there is the cause of some bugs."""
        if self._windows:
            command = [self.executable, "-I", "-m", "venv", "--without-pip", str(self.layout.venv)]
            self._execute(command, {self.layout.python: Path(python.prefix), self.layout.venv: root})
        else:
            create_posix_venv(msgspec.structs.replace(python, executable=self.executable), root)
