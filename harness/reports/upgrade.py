"""What `repro upgrade` found: as text, as Markdown, as JSON and as a constraints file."""

import re
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import click

from harness.errors import printable, redact
from harness.reports import json, markdown
from harness.reports.sentence import listed
from harness.upgrades.answer import Break, BreakCulprit, Step, Upgrade

_SHOWN_TESTS, _SHOWN_FILES, _SHOWN_FAILURES = 10, 3, 1


def as_text(found: Upgrade) -> str:
    """Return the answer, then a table of the breaks, then the pins and what was set aside."""
    lines = [click.style(printable(headline(found)), bold=True), *map(printable, _details(found))]
    return redact("\n".join(lines))


def as_markdown(found: Upgrade) -> str:
    """Return the same as `as_text`, for a pull request's summary."""
    blocks = [f"**{markdown.text(headline(found))}**"]
    if found.breaks:
        rows = ["| release | tests | failure | your line |", "|---|---|---|---|", *map(_markdown_row, _all(found))]
        blocks.append("\n".join(rows))
    if rest := textwrap.dedent("\n".join(_rest(found))).strip("\n"):
        blocks.append(markdown.fence(rest[:100_000]))
    return redact("\n\n".join(blocks))


def as_json(found: Upgrade) -> str:
    """Return the answer as JSON. `culprits` and `further` divide the breaks by whether BAD shows them first."""
    first = [each for each in _all(found) if each.first_seen] or list(found.breaks[:1])

    def from_passing(one: Break) -> list[dict[str, object]]:
        return list(map(_culprit_fields, [one.from_passing] if one.from_passing else one.culprits))

    fields = json.dumps(
        breaks=list(map(_break_fields, found.breaks)),
        later_breaks=list(map(_break_fields, found.later_breaks)),
        failing_before=found.failing_before,
        flaky=found.flaky,
        unexplained=found.unexplained,
        runs=found.runs,
        resumed=found.resumed,
        culprits=[culprit for each in first for culprit in from_passing(each)],
        failure=_failure(first[0]) if first else None,
        minimal=bool(first) and all(each.enough and all(step.tied for step in each.steps) for each in first),
        confidence=first[0].confidence if first else None,
        further=[{"failure": _failure(e), "culprits": from_passing(e)} for e in _all(found) if e not in first],
        pins=found.pins,
        add=found.add,
        remove=found.remove,
        verified=found.verified,
        leftovers=found.leftovers,
        interrupted=found.interrupted,
        python=found.python or None,
        problem=found.problem or None,
    )
    return redact(fields)


def as_constraints(found: Upgrade) -> str:
    """Return a pip constraints file that holds the culprits, and what they force, at releases that passed."""
    lines = [
        f"# The upgrade passes with these held back (Python {found.python})." if found.pins else "# Nothing is held."
    ]
    for pin in found.pins:
        name = re.split("[ =]", pin)[0]
        own = [e for e in _all(found) if not e.passes_again_on and any(c.package == name for c in e.culprits)]
        lines += [f"# {_named(own[0])}: {own[0].failure}" if own else "# Held because a culprit needs it.", pin]
    lines += [f"# It passed with {pin} too, which those need." for pin in found.add]
    lines += [f"# It passed only without {name}." for name in found.remove]
    return redact("".join(f"{' '.join(printable(line).split()).rstrip(chr(92))}\n" for line in lines))


def headline(found: Upgrade) -> str:
    named = list(map(_named, _all(found)))
    if found.interrupted:
        return f"interrupted; found so far, and not yet confirmed: {', '.join(named) or 'nothing'}"
    if not named:
        return f"no culprit: {found.problem}"
    joint = " and " if len(named) == len([each for one in _all(found) for each in one.culprits]) else ", and by "
    return "the upgrade is broken by " + joint.join(filter(None, [", ".join(named[:-1]), named[-1]]))


def _all(found: Upgrade) -> list[Break]:
    """Return the breaks with the later ones, each package's together."""
    return sorted([*found.breaks, *found.later_breaks], key=lambda each: each.culprits[0].package)


def _named(found: Break) -> str:
    def named(step: Step) -> str:
        words = list(map(_release, step.culprits))
        if len(words) == 1:
            return words[0]
        return f"{' and '.join(words)} (which move as one)" if step.tied else f"one or more of {', '.join(words)}"

    return " together with ".join(map(named, found.steps))


def _release(culprit: BreakCulprit) -> str:
    if not culprit.first_bad:
        return f"removing {culprit.package}"
    if not culprit.last_good:
        return f"adding {culprit.package} {culprit.first_bad}"
    if culprit.between:
        return f"{culprit.package} after {culprit.last_good} and by {culprit.first_bad}"
    return f"{culprit.package} {culprit.first_bad}"


def _failure(found: Break) -> str:
    return f"{found.failure} ({found.place})" if found.place else found.failure


def _details(found: Upgrade) -> Iterator[str]:
    if found.breaks:
        counted = any(each.tests for each in found.breaks)
        rows = [("release", "last good", "tests", "failure")]
        rows += [
            (
                _named(each),
                ", ".join(c.last_good or "absent" for c in each.culprits),
                str(len(each.tests)),
                each.failure,
            )
            for each in _all(found)
        ]
        widths = [max(len(row[column]) for row in rows) for column in range(2 + counted)]
        margin = " " * (sum(widths) + 2 * len(widths) + 2)
        yield ""
        for row, each in zip(rows, (None, *_all(found)), strict=True):
            yield "  " + "".join(f"{cell:{width}}  " for cell, width in zip(row, widths, strict=False)) + row[-1]
            yield from (margin + note for note in (_notes(each) if each else ()))
    yield from _rest(found)


def _notes(found: Break) -> Iterator[str]:
    if found.place:
        yield f"at {found.place}"
    yield from (f"also {each}" for each in found.other_failures[:_SHOWN_FAILURES])
    if len(found.other_failures) > _SHOWN_FAILURES:
        yield f"and {len(found.other_failures) - _SHOWN_FAILURES} more, which --json lists"
    yield from (f"known bug: {id}" for id in found.known)
    yield from (f"changelog: {each.changelog}" for each in found.culprits if each.changelog)
    yield from _caveats(found)


def _caveats(found: Break) -> Iterator[str]:
    yield from (f"could not be tried: {each.package} {listed(each.between)}" for each in found.culprits if each.between)
    if found.passes_again_on:
        yield f"a later release repairs this: it passes again on {found.passes_again_on}"
    if found.from_passing:
        hiding, passing = found.culprits[0].last_good, found.from_passing.last_good
        yield f"{hiding} fails in another way, which may hide this failure; {passing} passes"
    if not found.enough:
        yield "more may be involved: with only this moved, the command failed in another way"
    if found.confidence is not None:
        yield f"the failure comes and goes; the confidence is {min(found.confidence, 0.999):.1%}"


def _rest(found: Upgrade) -> Iterator[str]:
    if found.tail:
        yield "\n" + textwrap.indent(found.tail, "    | ", lambda line: True)
    if found.leftovers:
        yield from _folder(found)
    if found.breaks and not found.interrupted:
        yield from _pins(found)
    yield from _tests("Not yet explained" if found.interrupted else "Broken, but not explained", found.unexplained)
    yield from _tests("Set aside, since they fail before the upgrade too", found.failing_before)
    yield from _tests("Set aside as flaky, since they both passed and failed with the same packages", found.flaky)
    if found.interrupted:
        yield "\n  The same command resumes the search."
    if found.breaks or found.interrupted:
        earlier = f", after {found.resumed} of an interrupted search" if found.resumed else ""
        yield f"\n  {found.runs} runs on Python {found.python}{earlier}; packages that differ: {found.moved}"


def _folder(found: Upgrade) -> Iterator[str]:
    more = f" and {len(found.leftovers) - _SHOWN_FILES} more" if len(found.leftovers) > _SHOWN_FILES else ""
    yield f"\n  Runs left files in this folder: {', '.join(found.leftovers[:_SHOWN_FILES])}{more}."
    if found.in_copies:
        yield "  They change the outcome, so this answer is from copies of the folder without them, as with --isolate."
    else:
        yield "  The folder may be the cause: what one run left there may have decided another."
        yield "  Put those files back as they were, and give --isolate."


def _pins(found: Upgrade) -> Iterator[str]:
    if found.verified:
        yield "\n  The rest of the upgrade passes with these pins (verified by a run):"
    else:
        yield "\n  These pins hold that back, but the rest of the upgrade still did not pass with them:"
    yield from (f"    {pin}" for pin in found.pins)
    yield from (f"    # and without {name}" for name in found.remove)
    if found.verified and found.pins:
        yield "\n  To apply them to the upgraded project:"
        yield "    " + shlex.join(["uv", "lock", *(word for pin in found.pins for word in ("--upgrade-package", pin))])
        yield "    " + shlex.join(["pip", "install", *found.pins])


def _tests(heading: str, tests: Sequence[str]) -> Iterator[str]:
    if tests:
        yield f"\n  {heading}:"
        yield from (f"    {test}" for test in tests[:_SHOWN_TESTS])
    if len(tests) > _SHOWN_TESTS:
        yield f"    and {len(tests) - _SHOWN_TESTS} more, which --json lists"


def _markdown_row(found: Break) -> str:
    links = [f"[changelog](<{_link(each.changelog)}>)" for each in found.culprits if each.changelog]
    notes = [*(f"known bug: {id}" for id in found.known), *_caveats(found)]
    cells = [
        " ".join([markdown.text(_named(found)), *links]),
        str(len(found.tests) or ""),
        "<br>".join([markdown.text(found.failure), *map(markdown.text, notes)]),
        markdown.text(found.place),
    ]
    return f"| {' | '.join(cells)} |"


def _link(url: str) -> str:
    return quote(url, safe=":/?=&#%")


def _break_fields(found: Break) -> dict[str, object]:
    return {
        "culprits": list(map(_culprit_fields, found.culprits)),
        "tests": found.tests,
        "failure": found.failure,
        "place": found.place or None,
        "other_failures": found.other_failures,
        "passes_again_on": found.passes_again_on,
        "known": found.known,
        "confidence": found.confidence,
    }


def _culprit_fields(culprit: BreakCulprit) -> dict[str, object]:
    return {name: getattr(culprit, name) for name in culprit.__struct_fields__}
