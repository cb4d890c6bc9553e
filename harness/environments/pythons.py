"""Finds Pythons for the host: one that the machine has, else one fetched by uv, else one from conda-forge."""

import json
import logging
import os
import subprocess
import sys
import sysconfig
import threading
from contextlib import suppress
from pathlib import Path

import msgspec
from packaging.version import Version

from harness.environments import tools
from harness.environments.cache import Cache, remove
from harness.environments.target import Interpreter, architecture, host_target, target_of_python
from harness.errors import Unavailable

log = logging.getLogger(__name__)
_DESCRIBE = """
import json, platform, sys, sysconfig
built_for = [platform.machine(), sysconfig.get_platform(), sys.maxsize > 2**32]
print(json.dumps([platform.python_version(), sys.base_prefix, built_for]))
"""


class Pythons:
    """Finds or fetches each Python once for a command."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._found: dict[str, Interpreter | Unavailable] = {}
        self._finding = threading.Lock()
        # Before Python 3.12 a second thread sees these half loaded, and `find_uv_bin` then fails.
        sysconfig.get_config_vars()

    def get(self, version: str) -> Interpreter:
        """Return a Python of a version such as 3.9 or 3.9.0. The choice is remembered, so results stay reusable."""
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
        """Return the executables of the machine's CPythons, by exact version, the newest first."""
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
            if (
                python
                and os.stat(python.executable).st_mtime == modified
                and tools.is_whole(self._cache, python.prefix)
            ):
                return python if python.target == host_target() or python == describe(python.executable) else None
        return None

    def _find(self, version: str) -> Interpreter:
        """Find or fetch a Python. One that is built for another processor than the usual is the last choice."""
        usual, other = target_of_python(version, host_target()), None
        matching = (path for exact, path in self.installed(version).items() if f"{exact}.".startswith(f"{version}."))
        for python in filter(None, map(describe, matching)):
            if python.target == usual:
                break
            other = other or python
        else:
            python = other or self._fetched(version)
        self._cache.save(f"pythons/{version}.json", (python, os.stat(python.executable).st_mtime))
        return python

    def _fetched(self, version: str) -> Interpreter:
        log.info("fetching Python %s", version)
        emulated = target_of_python(version, host_target()) != host_target()
        executable = self._from_uv(version, f"cpython-{version}-macos-x86_64" if emulated else version)
        if python := describe(executable or self._from_conda(version, emulated)):
            return python
        advice = "install Rosetta with `softwareupdate --install-rosetta`" if emulated else "put one on PATH"
        raise Unavailable(f"the Python {version} that was fetched does not start here; {advice}")

    def _from_uv(self, version: str, request: str) -> str:
        """Return the executable of a Python that uv has downloaded, or an empty string if it has none to give."""
        folder = self._cache.root / "tools" / "uv-python"
        own = {"UV_PYTHON_INSTALL_DIR": str(folder), "UV_HTTP_RETRIES": "0"}
        with self._cache.locked("tools/uv-python"):
            for prefix in folder.glob(f"cpython-{version}[.-]*"):
                if not prefix.is_symlink() and not tools.is_whole(self._cache, prefix):
                    remove(prefix)
            self._uv("install", "--no-bin", "--no-registry", "--compile-bytecode", request, **own)
            if found := self._uv("find", "--managed-python", "--no-project", "--system", request, **own):
                prefix = Path(os.path.realpath(found)).parents[0 if os.name == "nt" else 1]
                if not tools.is_whole(self._cache, prefix):
                    tools.mark_whole(prefix)
        return found

    def _from_conda(self, version: str, emulated: bool) -> str:
        from harness.environments import conda

        guest = conda.Guest(target_of_python(version, host_target()), None) if emulated else None
        prefix = conda.install(self._cache, f"python-{version}", [conda_spec(version)], guest, finish=compile_stdlib)
        return str(conda_python(prefix))

    def _uv(self, *args: str, **env: str) -> str:
        from uv import find_uv_bin

        command = [find_uv_bin(), "python", *args, "--cache-dir", str(self._cache.own_folder() / "uv")]
        done = subprocess.run(command, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True)
        return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""


def describe(executable: str) -> Interpreter | None:
    """Ask a Python for its version, prefix and processor. Returns None if it does not start."""
    real = os.path.realpath(executable)
    command, env = [real, "-I", "-S", "-c", _DESCRIBE], os.environ | tools.library_variables(real)
    try:
        done = subprocess.run(command, env=env, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
    version, prefix, built_for = json.loads(done.stdout)
    target = msgspec.structs.replace(host_target(), arch=architecture(*built_for))
    return Interpreter(version, real, os.path.realpath(prefix), target)


def conda_spec(version: str) -> str:
    """Return conda's name for a CPython of this version, with a build string that rules out PyPy and free threading."""
    minor = int(version.split(".")[1])
    if minor >= 13:
        return f"python {version}.* *_cp3{minor}"
    if minor <= 8 and version.count(".") == 2:  # builds before 2020 are named by a number, or by "h" and a hash
        return f"python[version='{version}.*', build='^(h.*|[0-9]+)$']"
    return f"python {version}.* *_cpython"


def conda_python(prefix: Path) -> Path:
    return prefix / ("python.exe" if os.name == "nt" else "bin/python")


def compile_stdlib(prefix: Path) -> None:
    """Compile the standard library, which every trial would do again, since a sandbox cannot write bytecode."""
    code = "import compileall, os, re; compileall.compile_dir(os.path.dirname(os.__file__), rx=re.compile('tests?/'))"
    with suppress(OSError):  # it does not start, which `describe` will report
        subprocess.run([conda_python(prefix), "-I", "-c", code], capture_output=True)
