"""What `repro upgrade` found, in words and as JSON."""

import textwrap
from collections.abc import Iterator

import click

from harness.errors import redact
from harness.lockfiles.pins import Locked, Pins, by_name
from harness.reports import json
from harness.reports.bisect import culprit_fields, versions_words
from harness.reports.sentence import listed
from harness.reports.terminal import plain
from harness.search.culprits import Boundary
from harness.upgrades.upgrade import Breakage, Upgrade


def as_text(found: Upgrade) -> str:
    lines = [click.style(plain(headline(found)), bold=True), *map(plain, _evidence(found))]
    return redact("\n".join(lines))


def as_json(found: Upgrade) -> str:
    further = [
        {"failure": str(each.signature), "culprits": list(map(culprit_fields, each.blame.culprits))}
        for each in found.breakages
        if not each.same
    ]
    own = [each for each in found.breakages if each.same]
    fields = json.dumps(
        runs=_runs(found),
        culprits=[culprit_fields(culprit) for each in own for culprit in each.blame.culprits],
        failure=str(own[0].signature) if own else None,
        minimal=bool(own) and all(each.blame.enough and all(b.tied for b in each.blame.boundaries) for each in own),
        confidence=own[0].confidence if own else None,
        further=further,
        pins=[str(pin) for pin in _held(found)],
        remove=_dropped(found),
        verified=found.verified,
        python=found.python or None,
        problem=found.problem or None,
    )
    return redact(fields)


def headline(found: Upgrade) -> str:
    if not found.breakages:
        return f"no culprit: {found.problem}"
    return "the upgrade is broken by " + ", and by ".join(_named(each) for each in found.breakages if each.same)


def _named(breakage: Breakage) -> str:
    def named(boundary: Boundary) -> str:
        words = list(map(versions_words, boundary.culprits))
        if len(words) == 1:
            return words[0]
        return f"{' and '.join(words)} (which move as one)" if boundary.tied else f"one or more of {', '.join(words)}"

    return " together with ".join(map(named, breakage.blame.boundaries))


def _evidence(found: Upgrade) -> Iterator[str]:
    if found.tail:
        yield "\n" + textwrap.indent(found.tail, "    | ", lambda line: True)
    if not found.breakages:
        return
    for at, breakage in enumerate(found.breakages):
        yield ""
        if at:
            yield f"  With that held back, {_named(breakage)} breaks it{'' if breakage.same else ' in another way'}."
        yield f"  failure: {breakage.signature}"
        for boundary in breakage.blame.boundaries:
            yield from _boundary(found, boundary)
        if not breakage.blame.enough:
            yield "  More may be involved: with only these moved, the command failed in another way."
        if breakage.confidence is not None:
            yield f"  The failure comes and goes; the confidence is {min(breakage.confidence, 0.999):.1%}."
    yield ""
    if found.verified:
        yield "  The rest of the upgrade passes with these pins (verified by a run):"
    else:
        yield "  These pins hold that back, but the rest of the upgrade still did not pass with them:"
    yield from (f"    {pin}" for pin in _held(found))
    yield from (f"    # and without {name}" for name in _dropped(found))
    moved = len({pin.name for pin in found.good ^ found.bad})
    yield f"\n  {_runs(found)} runs on Python {found.python}; packages that differ: {moved}"


def _boundary(found: Upgrade, boundary: Boundary) -> Iterator[str]:
    def side(pins: Pins) -> str:
        named = by_name(pins)
        names = (culprit.package for culprit in boundary.culprits)
        return ", ".join(f"{name} {named[name].label}" if name in named else f"no {name}" for name in names)

    clean, with_bug = found.runs[boundary.clean], found.runs[boundary.with_bug]
    yield f"  passes:  {side(boundary.clean)} ({sum(not run.failures for run in clean)} of {len(clean)} runs)"
    failed = sum(bool(run.failures) for run in with_bug)
    yield f"  fails:   {side(boundary.with_bug)} ({failed} of {len(with_bug)} runs), with all else the same"
    for culprit in boundary.culprits:
        if culprit.between:
            yield f"  undecided in between: {culprit.package} {listed([pin.label for pin in culprit.between])}"


def _held(found: Upgrade) -> list[Locked]:
    return sorted((found.held or found.bad) - found.bad, key=str)


def _dropped(found: Upgrade) -> list[str]:
    return sorted(by_name(found.bad).keys() - by_name(found.bad if found.held is None else found.held).keys())


def _runs(found: Upgrade) -> int:
    return sum(map(len, found.runs.values()))
