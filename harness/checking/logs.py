"""Names the known bugs that a traceback or a CI log shows, each with its fix."""

from collections.abc import Sequence

from msgspec import Struct

from harness.checking.catalogue import Catalogue
from harness.checking.evidence import BugEvidence, Standing
from harness.checking.fixes import Fix, first_fix, outlook
from harness.checking.installation import Installation
from harness.failures.known import found_text, lacks_only_frames, symptom_shown
from harness.failures.scrub import one_line
from harness.failures.tracebacks import Failure, find_failures, find_warnings
from harness.ledger.result import Outcome
from harness.ledger.timeline import release_order
from harness.spec.project import Project
from harness.spec.repro import Repro
from harness.spec.values import in_range

_SHORTEST_OUTPUT = 20  # characters; a shorter text that a symptom looks for could be in any log


class Match(Struct, frozen=True):
    """A repro whose symptom the log shows."""

    repro: Repro
    seen: str  # the line that shows it
    fix: Fix | None
    standing: Standing | None  # in the lock, if one was given


class LogCheck(Struct, frozen=True):
    """What `repro check --log` found."""

    failures: int  # how many different exceptions the log holds
    matches: tuple[Match, ...]
    ruled_out: tuple[Match, ...]  # the symptom shows, but the lock's release does not have the bug
    unconfirmed: tuple[Repro, ...]  # the class and message fit, but the log has no traceback for them


def check_log(project: Project, text: str, installation: Installation | None = None) -> LogCheck:
    """Match a log against every repro. `installation` is the one that wrote the log, if that is known."""
    catalogue = Catalogue(project)
    failures = list(dict.fromkeys(find_failures([text])))
    with_warnings = [*failures, *dict.fromkeys(find_warnings(text))]
    matches, ruled_out, unconfirmed = list[Match](), list[Match](), list[Repro]()
    for repro in catalogue.repros:
        if shown := _shown(repro, with_warnings, text):
            match = _match(project, catalogue, repro, *shown, installation)
            (ruled_out if match.standing and match.standing.affected is False else matches).append(match)
        elif any(lacks_only_frames(repro, each) for each in failures):
            unconfirmed.append(repro)
    return LogCheck(len(failures), tuple(matches), tuple(ruled_out), tuple(unconfirmed))


def _match(
    project: Project, catalogue: Catalogue, repro: Repro, symptom: int, seen: str, locked: Installation | None
) -> Match:
    """Return a match with its fix, which is counted from the lock's release, or else from the symptom's last."""
    (evidence,) = (each for each in catalogue.bugs_of(repro.subject) if each.repro is repro)
    releases = catalogue.releases_of(repro.subject)
    start, standing = _affected_installation(evidence, symptom, releases, project), None
    if locked and repro.subject in locked.versions:
        release = locked.release_of(repro.subject)
        if start and release and not evidence.standing(locked).affected:
            # The log may be from another Python or platform than the default, so only the release can rule a bug out.
            locked = start.with_release(repro.subject, str(release))
        standing = evidence.standing(locked)
        start = start if standing.affected is None else locked if standing.affected else None
    return Match(repro, seen, first_fix(outlook(evidence, start, releases)) if start else None, standing)


def _shown(repro: Repro, failures: Sequence[Failure], text: str) -> tuple[int, str] | None:
    """Return the number of a symptom that the log shows, and the line that shows it."""
    for failure in failures:
        if (number := symptom_shown(repro, failure)) is not None:
            return number, one_line(f"{failure.type}: {failure.message}".removesuffix(": "))
    for number, symptom in enumerate(repro.header.symptom):
        if not (symptom.raises or symptom.warns or symptom.match or symptom.frame or symptom.value):
            found = [found_text(pattern, text) for pattern in (*symptom.output, symptom.install) if pattern]
            if all(found) and len("".join(found)) >= _SHORTEST_OUTPUT:
                return number, one_line(found[0])
    return None


def _affected_installation(
    evidence: BugEvidence, symptom: int, releases: Sequence[str], project: Project
) -> Installation | None:
    """Return the newest installation that showed this symptom, or else any; without results, the header's newest."""
    repro = evidence.repro
    shown = [each for each in evidence.measurements.results if each.outcome is not Outcome.CLEAN]
    if shown:
        result = max(shown, key=lambda each: (each.symptom == symptom, release_order(each.cell.release)))
        versions = result.versions | {repro.subject: result.cell.release}
        return Installation(versions, result.python, project.matrix.labels(result.cell.series.platform))
    plain = [each for each in repro.header.affected or () if not (each.with_ or each.python or each.platform)]
    candidates = ["0", *filter(None, [repro.header.reported]), *releases]
    declared = [release for release in candidates if any(in_range(release, each.releases) for each in plain)]
    if not declared:
        return None
    return Installation({repro.subject: max(declared, key=release_order)}, "3", frozenset(repro.header.needs))
