"""Writes what was measured into a repro's `affected` and `unknown`, or says why that would claim too much."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, groupby, pairwise
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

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
_CONDITIONS: dict[str, Callable[[Result], Any]] = {
    "platform": lambda result: result.cell.series.platform,
    "python": lambda result: "==" + ".".join(result.python.split(".")[:2]),
    "with_": lambda result: result.cell.series.with_,
}


class Refused(HarnessError):
    """The results do not say where the bug is, or `affected` cannot say what they do."""


class Claims(NamedTuple):
    """The values of the header's keys of these names."""

    affected: tuple[Affected, ...] | None
    unknown: tuple[Affected, ...]


def accept(project: Project, ran: Summary) -> str:
    """Rewrite the header and say what was done. It uses all stored results, so that a narrow run forgets nothing."""
    repro = ran.repro
    if any(answer.result.outcome is Outcome.ERROR for answer in ran.answers):
        raise Refused("some cells ended in an error; run them again")
    results = [answer.result for answer in from_ledger(project, repro, tails=False).answers]
    published = known_releases(repro.subject, project.results_dir, project.bundled_results)
    claims = measured(repro, results, published, project.matrix.labels)
    changed = {key: new or () for key, new in claims._asdict().items() if new != getattr(repro.header, key)}
    if not changed:
        return "affected agrees with the results already"
    if project.root != BUNDLED and repro.path.resolve().is_relative_to(BUNDLED / "repros"):
        raise Refused("it comes with the package; copy it into your own repros first")
    try:
        script = repro.path.read_bytes().decode()  # with its line ends and byte-order mark
    except UnicodeDecodeError:
        raise Refused("the file is not saved as UTF-8") from None
    if files.decode(script.encode()) != repro.source:
        raise Refused("the file was edited during the run")
    lines = " and ".join(_line(key, entries) for key, entries in changed.items())
    for key, entries in changed.items():
        written = header.with_key(script, key, _toml(entries), after=("subject", "reported", "releases", "affected"))
        if written is None:
            raise Refused(f"its header has no line to put the key on; write it yourself: {lines}")
        script = written
    repro.path.write_bytes(script.encode())
    return f"wrote {lines}"


def measured(repro: Repro, results: Sequence[Result], published: Sequence[str], labels: Labels) -> Claims:
    """Return the entries with the fewest conditions that fit every decided result; the header's own, if they do.

    A release that was not decided keeps what the header declares of it, unless the results beside it cast doubt on
    that. Every other one is listed as unknown.
    """
    results = [each for each in results if each.cell.is_published and not each.here]
    decided = [each for each in results if each.outcome.decided]
    if flaky := next((each for each in results if each.outcome is Outcome.FLAKY), None):
        raise Refused(f"{repro.subject} {flaky.cell.release} is flaky, and affected can only say always or never")
    if not decided:
        raise Refused("no cell was decided")

    def fits(entries: Sequence[Affected], result: Result) -> bool:
        setting = result.python, labels(result.cell.series.platform), result.versions
        return any(entry.fits(result.cell.release, *setting) for entry in entries)

    def agree(entries: Sequence[Affected]) -> bool:
        return all(fits(entries, each) == (each.outcome is Outcome.REPRODUCED) for each in decided)

    def declared(release: str, like: Result) -> bool | None:
        return repro.expects(release, like.python, labels(like.cell.series.platform), like.versions)

    written, doubted = repro.header.affected, repro.header.unknown
    if written is not None and agree(written) and not any(fits(doubted, each) for each in decided):
        return Claims(written, doubted)
    for entry in written or ():  # its conditions are the author's knowledge, which a rewrite must not lose
        if entry.with_ or not any(fits([replace(entry, releases="")], each) for each in decided):
            raise Refused(f"these results cannot stand in for its entry {header.inline(_toml([entry])[0])}; edit it")
    kept = {key for key in _CONDITIONS if any(getattr(entry, key) for entry in written or ())}

    named = {*published, *(each.cell.release for each in results), *filter(None, [repro.header.reported])}
    spellings = {release_order(each): each for each in sorted(map(_public, named), key=len)}
    order = [spellings[each] for each in sorted(spellings)]
    for keys in (keys for count in range(4) for keys in combinations(_CONDITIONS, count) if kept <= set(keys)):
        groups = defaultdict(list)
        for result in filter(lambda each: each.python or not keys, results):
            groups[tuple(_CONDITIONS[key](result) for key in keys)].append(result)
        affected, inside_changes = list[Affected](), list[str]()
        unknown = [entry for entry in doubted if not any(fits([replace(entry, releases="")], each) for each in decided)]
        for values, members in sorted(groups.items()):
            conditions = Affected(**dict(zip(keys, values, strict=True)))
            states, inside = _states(members, order, declared)
            tried = {_public(each.cell.release) for each in members}
            affected += [replace(conditions, releases=each) for each in _windows(states, tried, repro.header.releases)]
            unknown += [replace(conditions, releases=each) for each in _gaps(states)]
            inside_changes += inside
        if not agree(affected):
            continue
        if inside_changes:
            raise Refused(
                f"a change may lie at {', '.join(dict.fromkeys(inside_changes))}, undecided or not run; "
                f"counting those as affected, you could write {_line('affected', affected)}"
            )
        if "python" in keys and "python" not in kept:
            others = sorted({_CONDITIONS["python"](each).replace("==", "!=") for each in decided})
            unknown.append(Affected(python=",".join(others)))
        return Claims(tuple(affected), tuple(dict.fromkeys(unknown)))
    raise Refused("cells of one release disagree, and not by platform, Python or `with`; `repro bisect` can say why")


def _states(
    results: Sequence[Result], order: Sequence[str], declared: Callable[[str, Result], bool | None]
) -> tuple[dict[str, bool | None], list[str]]:
    """Return whether each release has the bug, and the releases between two results in which a change may lie."""
    decided = {release_order(_public(each.cell.release)): each for each in results if each.outcome.decided}
    shows = {at: decided[release_order(each)] for at, each in enumerate(order) if release_order(each) in decided}
    states: dict[str, bool | None] = {}
    inside_changes: list[str] = []
    for start, end in pairwise([-1, *shows, len(order)]):
        ends = {at: shows[at].outcome is Outcome.REPRODUCED for at in (start, end) if at in shows}
        contradicted = {at for at, bug in ends.items() if declared(order[at], shows[at]) not in (None, bug)}
        like = shows[min(ends)] if ends else results[0]
        gap = [each for each in order[start + 1 : end] if not release_order(each)[0].is_prerelease]
        for release in gap:
            said = declared(release, like) if like.python else None
            # A declared bug stands until a fix that the header lacks. A declared absence needs both sides to agree.
            is_doubted = (start in contradicted and not ends[start]) if said else bool(contradicted)
            states[release] = None if is_doubted else said
        if len(set(ends.values())) > 1 and any(declared(order[at], shows[at]) is not ends[at] for at in ends):
            inside_changes += gap
        if end in ends:
            states[order[end]] = ends[end]
    return states, inside_changes


def _windows(states: Mapping[str, bool | None], tried: set[str], within: str) -> Iterator[str]:
    """Yield a range for each run of releases with the bug. It takes in the unknown ones up to the next clean one."""
    order = list(states)
    known = [at for at, release in enumerate(order) if states[release] is not None]
    for has_bug, run in groupby(known, lambda at: states[order[at]]):
        if not has_bug:
            continue
        first, *_, last = 2 * list(run)
        before = max((at for at in known if at < first), default=None)
        after = min((at for at in known if at > last), default=None)
        if before is None:
            while first and order[first - 1] not in tried and in_range(order[first - 1], within):
                first -= 1
        else:
            first = before + 1
        clauses = [f">={order[first]}"] if first else []
        if after is not None:
            below = f"<{order[after]}"  # which leaves out that release's own pre-releases
            clauses.append(below if in_range(order[last], below) else f"<={order[last]}")
        yield ",".join(clauses) or f">={order[first]}"


def _gaps(states: Mapping[str, bool | None]) -> Iterator[str]:
    """Yield a range for each run of unknown releases. None is open above, so that a future release is a surprise."""
    for is_unknown, run in groupby(states, lambda release: states[release] is None):
        first, *_, last = 2 * list(run)
        if is_unknown:
            is_oldest = first == next(iter(states))
            yield f"<={last}" if is_oldest else f"=={last}" if first == last else f">={first},<={last}"


def _public(release: str) -> str:
    """Return a release without its local label, which a range cannot hold."""
    return release.partition("+")[0]


def _toml(entries: Sequence[Affected]) -> list[header.Value]:
    tables = msgspec.json.decode(msgspec.json.encode(entries))
    return [table["releases"] if table.keys() == {"releases"} else table for table in tables]


def _line(key: str, entries: Sequence[Affected]) -> str:
    return f"{key} = {header.inline(_toml(entries))}"
