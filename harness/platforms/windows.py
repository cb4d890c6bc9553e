"""What all ways of running Windows have in common: native, under Wine, or in an image."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

import msgspec

from harness.platforms.base import Observation
from harness.platforms.stage import Stage

_SYSTEM_PATH = (r"\system32", "", r"\system32\wbem", r"\system32\WindowsPowerShell\v1.0")  # as Windows sets it
# Windows has no signals: a crashed process exits with the status of what befell it.
_CRASHES = {
    0xC0000005: "SIGSEGV",  # access violation
    0xC00000FD: "SIGSEGV",  # stack overflow
    0xC000001D: "SIGILL",
    0xC0000094: "SIGFPE",
    0xC0000409: "SIGABRT",  # how abort() ends a process
}


def variables(
    stage: Stage, python: PurePath, venv: PurePath, home: PurePath, tmp: PurePath, report: PurePath, system: str
) -> dict[str, str]:
    """Return a trial's variables. `python` is the base prefix, which has conda's DLLs; `system` is Windows' folder."""
    own = (venv / "Scripts", python, python / "Library" / "bin")
    path = ";".join([*map(str, own), *(system + folder for folder in _SYSTEM_PATH)])
    given = stage.variables(venv, home, tmp, report, path)
    given["CUDA_VISIBLE_DEVICES"] = given["CUDA_VISIBLE_DEVICES"] or "-1"  # an empty variable counts as unset
    return {"APPDATA": str(home), "LOCALAPPDATA": str(home), **given}


def write_orders(folder: Path, command: Sequence[str], cwd: PurePath, env: Mapping[str, str], job: str = "") -> None:
    """Write the file that tells `inside/supervise.py` what to start."""
    (folder / "orders").write_text(ascii((list(command), str(cwd), dict(env), job)))


def with_signal(seen: Observation) -> Observation:
    """Add the signal that a crash's exit status stands for. The status stays, so that a symptom may name either."""
    return msgspec.structs.replace(seen, signal=_CRASHES.get(seen.exit or 0))
