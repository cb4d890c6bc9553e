"""What `repro check` found, in words and as JSON."""

from collections import Counter
from collections.abc import Iterator

import click
import msgspec

from harness.checking.check import Bug, Check
from harness.checking.standing import Standing
from harness.reports import json
from harness.reports.terminal import plain

_WORDS = {True: "affected", None: "unknown", False: "not affected"}
_COLOURS = {"brings": "red", "affected": "red", "keeps": "red", "unknown": "yellow", "fixes": "green"}


def as_text(check: Check) -> str:
    lines = [click.style(plain(headline(check)), bold=True)]
    for word in _COLOURS:
        for bug in (bug for bug in check.bugs if _word(bug) == word):
            lines += ["", *_bug(bug, word)]
    if spared := [bug for bug in check.bugs if _word(bug) not in _COLOURS]:
        names = ", ".join(f"{bug.repro.id} ({(bug.after or bug.before).basis})" for bug in spared)
        lines += ["", click.style(click.wrap_text(plain(f"not affected: {names}"), 110, "  ", "    "), dim=True)]
    return "\n".join(lines)


def as_json(check: Check) -> str:
    bugs = [
        {"repro": bug.repro.id, "title": bug.repro.title, "source": bug.repro.header.source}
        | {"subject": bug.repro.subject, **msgspec.to_builtins(bug.before)}
        | {"to": msgspec.to_builtins(bug.after), "effect": bug.effect}
        for bug in check.bugs
    ]
    return json.dumps(lock=check.lock, to=check.to, python=check.python, platform=check.platform, bugs=bugs)


def headline(check: Check) -> str:
    counts, lock = Counter(map(_word, check.bugs)), check.lock or "the current environment"
    if check.to:
        said = (
            f"{lock} to {check.to}: the upgrade brings {_bugs(counts['brings'])} and fixes {counts['fixes'] or 'none'}"
        )
        said += f"; it keeps {counts['keeps']}" if counts["keeps"] else ""
    else:
        said = f"{lock}: affected by {_bugs(counts['affected'])}"
    said += f"; could not tell for {counts['unknown']}" if counts["unknown"] else ""
    said += "" if check.bugs else "; no repro is about its packages"
    return f"{said} (Python {check.python}, {check.platform})"


def _word(bug: Bug) -> str:
    return bug.effect or _WORDS[bug.before.affected]


def _bugs(count: int) -> str:
    return f"{count or 'no'} known bug{'s' if count > 1 else ''}"


def _bug(bug: Bug, word: str) -> Iterator[str]:
    def line(when: str, standing: Standing) -> str:
        release = f"{bug.repro.subject} {standing.release}: " if standing.release else ""
        basis = "" if standing.affected is None else f", {standing.basis}"
        return plain(f"{'':12}{when}{release}{_WORDS[standing.affected]}{basis} ({standing.why})")

    title = f"{bug.repro.id}: {bug.repro.title}" if bug.repro.title else bug.repro.id
    yield f"  {click.style(word.ljust(8), fg=_COLOURS[word])}  {plain(title)}"
    yield line("before: " if bug.after else "", bug.before)
    if bug.after:
        yield line("after:  ", bug.after)
    if bug.repro.header.source:
        yield plain(f"{'':12}{' '.join(bug.repro.header.source.split())}")
