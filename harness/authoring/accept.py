"""Turn what was measured into a repro's `affected`, or say why that would claim too much."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, groupby

import msgspec

from harness import files
from harness.authoring import header
from harness.errors import HarnessError
from harness.ledger.releases import known_releases
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import release_order
from harness.runs.summary import Summary, from_ledger
from harness.spec.header import Affected
from harness.spec.project import BUNDLED, Project
from harness.spec.repro import Repro
from harness.spec.values import in_range

Labels = Callable[[str], frozenset[str]]

# What else an entry can name beside releases, and a result's value for it.
_CONDITIONS: dict[str, Callable[[Result], str | tuple[str, ...]]] = {
    "platform": lambda result: result.cell.series.platform,
    "python": lambda result: "==" + ".".join(result.python.split(".")[:2]),
    "with_": lambda result: result.cell.series.with_,
}


class Refused(HarnessError):
    """The results do not say where the bug is, or `affected` cannot say what they do."""


def accept(project: Project, ran: Summary) -> str:
    """Rewrite the file from all its stored results, so that a narrow run forgets nothing. Returns what was done."""
    repro = ran.repro
    if any(answer.result.outcome is Outcome.ERROR for answer in ran.answers):
        raise Refused("some cells ended in an error; run them again")
    results = [answer.result for answer in from_ledger(project, repro, tails=False).answers]
    published = known_releases(repro.subject, project.results_dir, project.bundled_results)
    entries = measured(repro, results, published, project.matrix.labels)
    if entries == repro.header.affected:
        return "affected agrees with the results already"
    if project.root != BUNDLED and repro.path.resolve().is_relative_to(BUNDLED / "repros"):
        raise Refused("it comes with the package; copy it into your own repros first")
    try:
        script = repro.path.read_bytes().decode()  # with its line ends and byte-order mark
    except UnicodeDecodeError:
        raise Refused("the file is not saved as UTF-8") from None
    if files.decode(script.encode()) != repro.source:
        raise Refused("the file was edited during the run")
    written = header.with_key(script, "affected", _toml(entries), after=("subject", "reported", "releases"))
    if written is None:
        raise Refused(f"its header has no line to put the key on; write it yourself: {_line(entries)}")
    repro.path.write_bytes(written.encode())
    return f"wrote {_line(entries)}"


def measured(repro: Repro, results: Sequence[Result], published: Sequence[str], labels: Labels) -> tuple[Affected, ...]:
    """The entries with the fewest conditions that fit every decided result; the header's own, if they do."""
    results = [each for each in results if each.cell.is_published and not each.here]
    decided = [each for each in results if each.outcome.decided]
    if flaky := next((each for each in results if each.outcome is Outcome.FLAKY), None):
        raise Refused(f"{repro.subject} {flaky.cell.release} is flaky, and affected can only say always or never")
    if not decided:
        raise Refused("no cell was decided")

    def fits(entry: Affected, result: Result) -> bool:
        return entry.fits(result.cell.release, result.python, labels(result.cell.series.platform), result.versions)

    def agree(entries: Sequence[Affected]) -> bool:
        return all(any(fits(e, each) for e in entries) == (each.outcome is Outcome.REPRODUCED) for each in decided)

    written = repro.header.affected
    if written is not None and agree(written):
        return written
    for entry in written or ():  # its conditions are the author's knowledge, which a rewrite must not lose
        if entry.with_ or not any(fits(msgspec.structs.replace(entry, releases=""), each) for each in decided):
            raise Refused(f"these results cannot stand in for its entry {header.inline(_toml([entry])[0])}; edit it")
    kept = {key for key in _CONDITIONS if any(getattr(entry, key) for entry in written or ())}

    order = sorted({*published, *(each.cell.release for each in results)}, key=release_order)
    for keys in (keys for count in range(4) for keys in combinations(_CONDITIONS, count) if kept <= set(keys)):
        groups = defaultdict(list)
        for result in filter(lambda each: each.python or not keys, results):
            groups[tuple(_CONDITIONS[key](result) for key in keys)].append(result)
        entries: list[Affected] = []
        unknown: list[str] = []
        for values, members in sorted(groups.items()):
            ranges, inside = _windows(members, order, repro.header.releases)
            entries += [Affected(each, **dict(zip(keys, values, strict=True))) for each in ranges]  # type: ignore[arg-type]
            unknown += inside
        if not agree(entries):
            continue
        if unknown:
            raise Refused(
                f"a change may lie at {', '.join(dict.fromkeys(unknown))}, undecided or not run; "
                f"counting those as affected, you could write {_line(entries)}"
            )
        return tuple(entries)
    raise Refused("cells of one release disagree, and not by platform, Python or `with`; `repro bisect` can say why")


def _windows(results: Sequence[Result], order: Sequence[str], within: str) -> tuple[list[str], list[str]]:
    """A range for each run of reproducing releases, and the releases at their edges of which nothing is known."""
    tried = {each.cell.release for each in results}
    shows = {each.cell.release: each.outcome is Outcome.REPRODUCED for each in results if each.outcome.decided}
    decided = [at for at, release in enumerate(order) if release in shows]
    ranges: list[str] = []
    unknown: list[str] = []
    for bug, run in groupby(decided, lambda at: shows[order[at]]):
        if not bug:
            continue
        first, *_, last = 2 * list(run)
        before = max((at for at in decided if at < first), default=None)
        after = min((at for at in decided if at > last), default=None)
        if before is None:  # nothing says that the releases which were not tried are clean
            while first and order[first - 1] not in tried and in_range(order[first - 1], within):
                first -= 1
        else:
            unknown += order[before + 1 : first]
            first = before + 1
        clauses = [f">={order[first]}"] if first else []
        if after is not None:
            unknown += order[last + 1 : after]
            below = f"<{order[after]}"  # which leaves out that release's own pre-releases
            clauses.append(below if in_range(order[last], below) else f"<={order[last]}")
        ranges.append(",".join(clauses) or f">={order[first]}")
    return ranges, [each for each in unknown if not release_order(each)[0].is_prerelease]


def _toml(entries: Sequence[Affected]) -> list[header.Value]:
    tables = msgspec.json.decode(msgspec.json.encode(entries))
    return [table["releases"] if table.keys() == {"releases"} else table for table in tables]


def _line(entries: Sequence[Affected]) -> str:
    return f"affected = {header.inline(_toml(entries))}"
