"""Tell whether a user's script failed only because the sandbox lacks something that their machine has."""

import os
import re
import shutil
from pathlib import Path

from harness.authoring.script_data import READ_ONLY, ScriptData
from harness.authoring.trying.attempt import Attempt
from harness.authoring.trying.missing import missing_in
from harness.platforms.base import Observation
from harness.platforms.layout import POSIX

_ABOVE_ITS_FOLDER = re.compile(
    r"^(?!.*sys\.path)(?=.*__file__).*(?:parent\.parent|parents\[[1-9]|['\"]\.\.|dirname\(.*dirname\()", re.MULTILINE
)


def sandbox_cause(attempt: Attempt, seen: Observation, inputs: ScriptData) -> str | None:
    """Return what the sandbox lacks and what to do about it, if the failure may come from that."""
    missing = missing_in(attempt)
    last = seen.raised[0].message if seen.raised else seen.output[-2000:]
    if name := next(iter(inputs.unreachable), None):
        return f'the sandbox does not have "{name}". Keep it inside the project, and name it by its path from the root'
    if inputs.mounted and _ABOVE_ITS_FOLDER.search(attempt.draft.code):
        return "the sandbox does not have the folders above `__file__`. Name the data by its path from the root"
    if READ_ONLY.search(last):
        return "data is mounted read-only. Have the script write to a folder that it makes"
    if missing and missing.kind == "network":
        return "the sandbox has no network. Save what it fetches in the project, and read that"
    if missing and missing.kind == "file" and (cause := _of_missing_file(missing.name, inputs)):
        return cause
    if seen.raised and seen.raised[0].name == "KeyError" and last.strip("'") in os.environ:
        return f"the sandbox does not have the variable {last}. Have the script set it"
    if seen.exit == 2 and re.search(r"(?im)^usage: ", last) and not attempt.draft.args:
        return "the script takes arguments. Give them after --"
    return None


def _of_missing_file(name: str, inputs: ScriptData) -> str | None:
    path = Path(name.removeprefix(f"{POSIX.work}/"))
    if not path.parent.name:
        is_program = shutil.which(path.name)
        return is_program and f'the sandbox does not have the program "{path}". Give its package with --conda'
    is_mounted = any(path.resolve().is_relative_to(each) for each in inputs.mounted)
    if os.path.isdir(path.parent) and not is_mounted and path.parent != POSIX.tmp:
        return f'the sandbox does not have the folder "{path.parent}". Have the script make it, or give --data'
    return None
