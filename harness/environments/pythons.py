"""Pythons for the host: one that the machine has, else one fetched by uv, else one from conda-forge."""

import json
import logging
import os
import subprocess
import sys
import sysconfig
import threading
from contextlib import suppress
from pathlib import Path

from packaging.version import Version

from harness.environments.cache import Cache
from harness.environments.target import Interpreter, host_target
from harness.errors import Unavailable

log = logging.getLogger(__name__)
_DESCRIBE = "import json, platform, sys; print(json.dumps([platform.python_version(), sys.base_prefix]))"


class Pythons:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._found: dict[str, Interpreter | Unavailable] = {}
        self._finding = threading.Lock()
        # Before Python 3.12 a second thread sees these half loaded, and `find_uv_bin` then fails.
        sysconfig.get_config_vars()

    def get(self, version: str) -> Interpreter:
        """`version` is 3.9 or 3.9.0. The choice is remembered, so that stored results stay reusable."""
        with self._finding:
            if version not in self._found:
                try:
                    self._found[version] = self._remembered(version) or self._find(version)
                except Unavailable as error:
                    self._found[version] = error
        found = self._found[version]
        if isinstance(found, Unavailable):
            raise found
        return found

    def installed(self, version: str = "3") -> dict[str, str]:
        """The executables of the machine's CPythons, by exact version, the newest first."""
        # pyenv's shims fail for every version but the selected one, so look behind them.
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        behind = map(str, pyenv.glob(f"versions/{version}*/bin"))  # uv starts every Python that it is shown
        folders = [sys.base_prefix if os.name == "nt" else f"{sys.base_prefix}/bin", *behind, *os.get_exec_path()]
        path = os.pathsep.join(folder for folder in folders if Path(folder).name != "shims")
        listed = self._uv("list", version, "--only-installed", "--output-format", "json", PATH=path)
        found = {
            each["version"]: each["path"]
            for each in reversed(json.loads(listed or "[]"))
            if (each["implementation"], each["variant"]) == ("cpython", "default")
        }
        return dict(sorted(found.items(), key=lambda item: Version(item[0]), reverse=True))

    def _remembered(self, version: str) -> Interpreter | None:
        python, modified = self._cache.load(f"pythons/{version}.json", tuple[Interpreter, float]) or (None, 0)
        with suppress(OSError):
            if python and os.stat(python.executable).st_mtime == modified and python.target == host_target():
                return python
        return None

    def _find(self, version: str) -> Interpreter:
        installed = self.installed(version).items()
        matching = (path for exact, path in installed if f"{exact}.".startswith(f"{version}."))
        python = next(filter(None, map(describe, matching)), None) or describe(self._fetch(version))
        if not python:
            raise Unavailable(f"the Python {version} that was fetched does not start here; put one on PATH")
        self._cache.save(f"pythons/{version}.json", (python, os.stat(python.executable).st_mtime))
        return python

    def _fetch(self, version: str) -> str:
        from harness.environments import conda

        log.info("fetching Python %s", version)
        own = {"UV_PYTHON_INSTALL_DIR": str(self._cache.root / "tools" / "uv-python"), "UV_HTTP_RETRIES": "0"}
        self._uv("install", "--no-bin", "--no-registry", "--compile-bytecode", version, **own)
        if found := self._uv("find", "--managed-python", "--no-project", "--system", version, **own):
            return found
        return str(
            conda_python(conda.install(self._cache, f"python-{version}", [conda_spec(version)], finish=compile_stdlib))
        )

    def _uv(self, *args: str, **env: str) -> str:
        from uv import find_uv_bin

        command = [find_uv_bin(), "python", *args, "--cache-dir", str(self._cache.own_folder() / "uv")]
        done = subprocess.run(command, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True)
        return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""


def describe(executable: str) -> Interpreter | None:
    """None if it does not start."""
    real = os.path.realpath(executable)
    try:
        done = subprocess.run([real, "-I", "-S", "-c", _DESCRIBE], capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
    version, prefix = json.loads(done.stdout)
    return Interpreter(version, real, os.path.realpath(prefix), host_target())


def conda_spec(version: str) -> str:
    """The build string rules out PyPy and free-threaded builds."""
    minor = int(version.split(".")[1])
    return f"python {version}.* *_cp3{minor}" if minor >= 13 else f"python {version}.* *_cpython"


def conda_python(prefix: Path) -> Path:
    return prefix / ("python.exe" if os.name == "nt" else "bin/python")


def compile_stdlib(prefix: Path) -> None:
    """A sandbox cannot write bytecode, so without this every trial would compile the standard library again."""
    code = "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), rx=re.compile('tests?/'))"
    subprocess.run([conda_python(prefix), "-I", "-c", code], capture_output=True)
