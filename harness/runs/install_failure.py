"""Resolves a cell's packages for a repro whose symptom may be that they do not install."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.environments.environments import Environments
from harness.environments.lock import Lock, Request
from harness.environments.target import Interpreter
from harness.errors import Uninstallable
from harness.runs.judge import Verdict, judge_install
from harness.spec.header import Symptom


class InstallFailed(Uninstallable):
    """The cell's packages failed to install in the way that is the repro's symptom."""

    def __init__(self, verdict: Verdict, python: Interpreter, output: str) -> None:
        super().__init__(output)
        self.verdict, self.python = verdict, python


def resolve_and_judge(environments: Environments, request: Request, symptoms: Sequence[Symptom], retry: bool) -> Lock:
    """Resolve a request. A failure that is a symptom is raised, even where the resolver found a way around it."""
    try:
        lock = environments.resolve(request, retry=retry)
        if any(symptom.install for symptom in symptoms):
            # A cell builds an sdist with the tools of the sdist's time, but pip would take those of the cell's.
            for file in (pin.file for pin in lock.pins if not pin.file.is_wheel):
                with environments.store.wheel(replace(file, uploaded=request.cutoff), request.python):
                    pass
    except Uninstallable as error:
        if verdict := judge_install(symptoms, str(error)):
            raise InstallFailed(verdict, request.python, str(error)) from None
        raise
    for note in lock.relaxed:
        if " does not build: " in note and (verdict := judge_install(symptoms, note)):
            raise InstallFailed(verdict, request.python, note)
    return lock
