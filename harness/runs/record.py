"""A finding written down as a result, with nothing in it that tells of the machine or its user."""

from datetime import UTC, datetime

from harness.errors import HarnessError, Unavailable, Uninstallable, redact
from harness.failures.scrub import anonymous
from harness.files import digest
from harness.ledger.result import FORMAT, Outcome, Result
from harness.platforms.base import Observation
from harness.runs.examine import Finding
from harness.runs.setup import Setup
from harness.spec.cell import Cell
from harness.spec.repro import Repro

_TAIL_LINES, _TAIL_CHARACTERS, _CLEAN_TAIL = 40, 3000, 300


def record(repro: Repro, cell: Cell, setup: Setup, finding: Finding) -> Result:
    verdict, isolated = finding.verdict, setup.platform.isolated
    limit = _CLEAN_TAIL if verdict.outcome is Outcome.CLEAN else _TAIL_CHARACTERS
    return Result(
        FORMAT,
        cell,
        verdict.outcome,
        datetime.now(UTC),
        detail=verdict.detail if isolated else anonymous(verdict.detail),
        symptom=verdict.symptom,
        counts=finding.counts,
        value=verdict.value,
        baseline=finding.baseline,
        python=setup.python.version,
        fingerprint=dict(setup.platform.fingerprint),
        isolated=isolated,
        seconds=round(finding.seconds, 2),
        peak_memory=finding.peak_memory,
        script=repro.hash,
        key=setup.key(repro),
        files=setup.files,
        cutoff=setup.cutoff,
        relaxed=tuple(dict.fromkeys(map(anonymous, setup.lock.relaxed))),
        lock=str(setup.lock),
        tail=_tail(log_text(finding.seen), limit) if isolated else anonymous(_tail(log_text(finding.seen), limit)),
    )


def record_failure(repro: Repro, cell: Cell, error: HarnessError | OSError, fingerprint: dict[str, str]) -> Result:
    """Of a cell that never got to run."""
    kinds: dict[type, Outcome] = {Uninstallable: Outcome.UNINSTALLABLE, Unavailable: Outcome.SKIPPED}
    outcome = kinds.get(type(error), Outcome.ERROR)
    detail, _, tail = (anonymous(str(error)) if outcome.storable else redact(str(error))).partition("\n")
    return Result(
        FORMAT,
        cell,
        outcome,
        datetime.now(UTC),
        detail=detail[:1000],
        fingerprint=fingerprint,
        script=repro.hash,
        key=digest(repro.hash, cell, fingerprint),
        tail=_tail(tail, _TAIL_CHARACTERS),
    )


def log_text(seen: Observation) -> str:
    return f"{seen.output}\nWhere it was stuck:\n{seen.stack}" if seen.stack else seen.output


def _tail(text: str, limit: int) -> str:
    lines = redact(text[-limit * 4 :]).strip("\n").split("\n")[-_TAIL_LINES:]
    return "\n".join(line if len(line) <= 400 else f"{line[:400]}..." for line in lines)[-limit:]
