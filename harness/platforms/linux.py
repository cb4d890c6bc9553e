"""A Linux host, with each trial in a sandbox."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.environments.target import Interpreter, host_target
from harness.environments.venv import create_posix_venv
from harness.platforms.base import Observation, Trial
from harness.platforms.bubblewrap import Bubblewrap
from harness.platforms.stage import INSIDE, Stage

VENV, WORK, REPORT, LAUNCHER = (PurePosixPath("/repro", name) for name in ("env", "work", "report", "launch.py"))
HOME, TMP = PurePosixPath("/home/repro"), PurePosixPath("/tmp")


class Linux:
    isolated = True
    constraints: tuple[str, ...] = ()

    def __init__(self, cache: Cache, pythons: Pythons, sandbox: Bubblewrap) -> None:
        self._cache, self._pythons, self._sandbox = cache, pythons, sandbox
        self.fingerprint: Mapping[str, str] = {"os": "linux", "arch": host_target().arch}

    def python(self, version: str) -> Interpreter:
        return self._pythons.get(version)

    def create_venv(self, python: Interpreter, root: Path) -> None:
        create_posix_venv(python, root)

    def run(self, trial: Trial) -> Observation:
        from harness.platforms.watch import watch  # psutil is slow to import

        environment, prefix = trial.environment, trial.environment.python.prefix
        venv = PurePosixPath(environment.root) if environment.in_place else VENV
        with self._cache.scratch() as scratch:
            stage = Stage(scratch, trial)
            sandbox = self._sandbox.command(
                scratch,
                readable={
                    **{path: path for path in (prefix, *environment.in_place)},
                    str(venv): environment.root,
                    str(LAUNCHER): INSIDE / "launch.py",
                },
                writable={str(WORK): stage.work, str(HOME): stage.home, str(TMP): stage.tmp, str(REPORT): stage.report},
                shared_memory=trial.limits.shared_memory,
                extra=("--as-pid-1", "--chdir", str(WORK)),  # as pid 1, the launcher is safe from the script's signals
            )
            variables = stage.variables(venv, HOME, TMP, REPORT, f"{venv}/bin:/usr/local/bin:/usr/bin:/bin")
            # Set inside, so that a repro's LD_PRELOAD cannot act on bubblewrap itself.
            inside = [word for pair in variables.items() for word in ("--setenv", *pair)]
            watched = watch([*sandbox, *inside, *stage.command(venv / "bin/python3", LAUNCHER)], stage, {})
            hidden = dict.fromkeys(environment.in_place, "<path>") | {prefix: "<python>", str(venv): str(VENV)}
            return stage.observe(watched, {path: name for path, name in hidden.items() if not path.startswith("/usr")})
