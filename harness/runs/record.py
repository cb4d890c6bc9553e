"""Turns a finding into a result, with nothing in it that tells of the machine or its user."""

import re
from datetime import UTC, datetime

from msgspec.structs import replace

from harness.errors import HarnessError, Unavailable, Uninstallable, redact
from harness.failures.describe import headline
from harness.failures.scrub import anonymous
from harness.files import digest
from harness.ledger.result import FORMAT, Outcome, Result
from harness.platforms.base import Observation
from harness.runs.examine import Finding
from harness.runs.install_failure import InstallFailed
from harness.runs.setup import Setup
from harness.spec.cell import Cell
from harness.spec.repro import Repro

_TAIL_LINES, _TAIL_CHARACTERS, _CLEAN_TAIL = 40, 3000, 300


def record(repro: Repro, cell: Cell, setup: Setup, finding: Finding) -> Result:
    verdict, isolated = finding.verdict, setup.platform.isolated
    limit = _CLEAN_TAIL if verdict.outcome is Outcome.CLEAN else _TAIL_CHARACTERS
    fingerprint = dict(setup.platform.fingerprint)
    if setup.python.target.os == "macos":  # on Apple silicon, an old Python is an Intel one
        fingerprint["arch"] = setup.python.target.arch
    upstream_tests = repro.header.pytest and repro.header.pytest.commit
    tail = _tail(_failed_frames(finding.seen) if upstream_tests else log_text(finding.seen), limit)
    return Result(
        FORMAT,
        public_cell(cell),
        verdict.outcome,
        datetime.now(UTC),
        detail=verdict.detail if isolated else anonymous(verdict.detail),
        symptom=verdict.symptom,
        counts=finding.counts,
        value=verdict.value,
        baseline=finding.baseline,
        python=setup.python.version,
        fingerprint=fingerprint,
        isolated=isolated,
        seconds=round(finding.seconds, 2),
        peak_memory=finding.peak_memory,
        script=repro.hash,
        key=setup.key(repro),
        files=setup.files,
        cutoff=setup.cutoff,
        relaxed=tuple(dict.fromkeys(map(anonymous, setup.lock.relaxed))),
        lock=str(setup.lock),
        tail=tail if isolated else anonymous(tail),
    )


def record_failure(repro: Repro, cell: Cell, error: HarnessError | OSError, fingerprint: dict[str, str]) -> Result:
    """Build the result of a cell that failed before its script started."""
    kinds = {InstallFailed: Outcome.REPRODUCED, Uninstallable: Outcome.UNINSTALLABLE, Unavailable: Outcome.SKIPPED}
    outcome = next((each for kind, each in kinds.items() if isinstance(error, kind)), Outcome.ERROR)
    detail, _, tail = (anonymous(str(error)) if outcome.storable else redact(str(error))).partition("\n")
    result = Result(
        FORMAT,
        public_cell(cell),
        outcome,
        datetime.now(UTC),
        detail=detail[:1000],
        fingerprint=fingerprint,
        script=repro.hash,
        key=digest(repro.hash, cell, fingerprint),
        tail=_tail(tail, _TAIL_CHARACTERS),
    )
    if isinstance(error, InstallFailed):
        verdict = error.verdict
        return replace(result, detail=anonymous(verdict.detail), symptom=verdict.symptom, python=error.python.version)
    return result


def public_cell(cell: Cell) -> Cell:
    """Return the cell without the credentials that a URL of `--with` may hold."""
    return replace(cell.series, with_=tuple(map(redact, cell.series.with_))).at(cell.release)


def log_text(seen: Observation) -> str:
    return f"{seen.output}\nWhere it was stuck:\n{seen.stack}" if seen.stack else seen.output


def _failed_frames(seen: Observation) -> str:
    """Describe the first failed test by its frames and message, since pytest's output quotes another project's code."""
    cases = {**seen.pytest.uncollected, **seen.pytest.tests} if seen.pytest else {}
    for test, case in cases.items():
        if case.raised and case.outcome != "skipped":
            frames = [each for each in case.raised[0].frames if not re.search(r"/(_pytest|pluggy)/|<frozen", each[0])]
            lines = [f'  File "{path}", line {line}, in {name}' for path, line, name in frames[-6:]]
            return "\n".join([test, *lines, headline(case.raised[0])])
    return ""


def _tail(text: str, limit: int) -> str:
    lines = redact(text[-limit * 4 :]).strip("\n").split("\n")[-_TAIL_LINES:]
    return "\n".join(line if len(line) <= 400 else f"{line[:400]}..." for line in lines)[-limit:]
