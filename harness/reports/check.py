"""Puts what `repro check` found into words, and into JSON."""

from collections import Counter
from collections.abc import Iterator

import click
import msgspec

from harness.checking.check import Bug, Check
from harness.checking.evidence import Standing
from harness.checking.fixes import Fix, Upgrade
from harness.checking.logs import LogCheck, Match
from harness.errors import printable
from harness.reports import json
from harness.reports.sentence import counted
from harness.spec.repro import Repro

_WORDS = {True: "affected", None: "unknown", False: "not affected"}
# The bugs that get an entry, in the order of their entries.
_COLOURS = {"brings": "red", "affected": "red", "fixes": "green", "keeps": "red", "unknown": "yellow"}
_ENTRIES, _UPGRADES, _NAMES = 5, 3, 3  # how many are shown by default
_INDENT = " " * 12


def as_text(check: Check, *, everything: bool = False) -> str:
    """Return the answer, the best upgrades and the first few bugs. Every bug that an upgrade brings is shown."""
    lines = [click.style(printable(headline(check)), bold=True)]
    lines += [
        printable(f"  {_upgrade_words(each, check)}") for each in check.upgrades[: None if everything else _UPGRADES]
    ]
    listed = [bug for word in _COLOURS for bug in check.bugs if _word(bug) == word]
    shown = listed if everything else listed[: max(_ENTRIES, sum(bug.effect == "brings" for bug in listed))]
    for bug in shown:
        lines += ["", *_entry(bug)]
    spared = [bug for bug in check.bugs if _word(bug) not in _COLOURS]
    if left := Counter(map(_word, listed[len(shown) :])) + Counter({"not affected": 0 if everything else len(spared)}):
        words = {"affected": "more that affect it", "fixes": "more that it fixes", "keeps": "that it keeps"}
        rest = ", ".join(f"{count} {words.get(word, word)}" for word, count in left.items())
        lines += ["", click.style(f"  Not shown: {rest}. --all shows every bug.", dim=True)]
    elif spared:
        names = ", ".join(f"{bug.repro.id} ({bug.last.basis})" for bug in spared)
        lines += ["", click.style(click.wrap_text(printable(f"not affected: {names}"), 110, "  ", "    "), dim=True)]
    return "\n".join(lines)


def as_json(check: Check) -> str:
    bugs = [
        _repro_fields(bug.repro, bug.fix)
        | msgspec.to_builtins(bug.before)
        | {"to": bug.after, "effect": bug.effect, "imported": bug.usage.imported, "uses": bug.usage.names}
        for bug in check.bugs
    ]
    return json.dumps(
        lock=check.lock, to=check.to, python=check.python, platform=check.platform, bugs=bugs, upgrades=check.upgrades
    )


def headline(check: Check) -> str:
    """Return the answer in one sentence."""
    counts, lock = Counter(map(_word, check.bugs)), check.lock or "the current environment"
    if check.to:
        doubtful = sum(bug.effect == "brings" and bug.before.affected is None for bug in check.bugs)
        said = f"{lock} to {check.to}: the upgrade brings {_bugs(counts['brings'])}"
        said += f" ({doubtful} may have been there before)" if doubtful else ""
        said += f" and fixes {counts['fixes'] or 'none'}"
        said += f"; it keeps {counts['keeps']}" if counts["keeps"] else ""
    else:
        said = f"{lock}: affected by {_bugs(counts['affected'])}"
    said += f"; could not tell for {counts['unknown']}" if counts["unknown"] else ""
    said += "" if check.bugs else "; no repro is about its packages"
    return f"{said} (Python {check.python}, {check.platform})"


def log_as_text(found: LogCheck, name: str) -> str:
    """Return a line that names each known bug of a log and its fix, and the evidence below it."""
    lines = []
    for match in found.matches:
        lines += [click.style(printable(f"{match.repro.id}, {match.fix or 'with no known fix'}"), bold=True)]
        lines += [*(printable(f"  {line}") for line in _match_details(match)), ""]
    if not found.matches:
        held = f"its {counted(found.failures, 'exception')}" if found.failures else "it, and it holds no exception"
        lines += [click.style(printable(f"{name}: no known bug matches {held}"), bold=True)]
    for match in found.ruled_out:
        assert match.standing
        lines.append(printable(f"  It looks like {match.repro.id}, but {_standing_words(match.repro, match.standing)}"))
    if found.unconfirmed and not found.matches:
        names = ", ".join(repro.id for repro in found.unconfirmed)
        lines.append(printable(f"  With the whole traceback, a message in it could be compared with {names}."))
    return "\n".join(lines).rstrip()


def log_as_json(found: LogCheck) -> str:
    def fields(match: Match) -> dict[str, object]:
        return _repro_fields(match.repro, match.fix) | {"seen": match.seen, "lock": match.standing}

    return json.dumps(
        matches=list(map(fields, found.matches)), ruled_out=list(map(fields, found.ruled_out)), failures=found.failures
    )


def _repro_fields(repro: Repro, fix: Fix | None) -> dict[str, object]:
    named = {"repro": repro.id, "title": repro.title, "source": repro.header.source, "subject": repro.subject}
    return {**named, "fixed_in": fix and fix.release}


def _word(bug: Bug) -> str:
    return bug.effect or _WORDS[bug.before.affected]


def _bugs(count: int) -> str:
    return counted(count, "known bug") if count else "no known bug"


def _upgrade_words(upgrade: Upgrade, check: Check) -> str:
    own = [bug for bug in check.bugs if bug.repro.subject == upgrade.package and bug.last.affected]
    count = len(upgrade.fixes)
    fixed = f"{count} of its {len(own)}" if count < len(own) else {1: "its bug", 2: "both its bugs"}.get(count)
    fixed = fixed or f"all {count} that it is known to have"
    brought = f", but brings {', '.join(upgrade.brings)}" if upgrade.brings else ""
    return f"Upgrading {upgrade.package} from {upgrade.release} to {upgrade.to} fixes {fixed}{brought}."


def _standing_words(repro: Repro, standing: Standing) -> str:
    release = f"{repro.subject} {standing.release}: " if standing.release else ""
    basis = "" if standing.affected is None else f", {standing.basis}"
    return f"{release}{_WORDS[standing.affected]}{basis} ({standing.why})"


def _entry(bug: Bug) -> Iterator[str]:
    repro, word = bug.repro, _word(bug)
    title = f"{repro.id}: {repro.title}" if repro.title else repro.id
    yield f"  {click.style(word.ljust(8), fg=_COLOURS[word])}  {printable(title)}"
    details = [("before: " if bug.after else "") + _standing_words(repro, bug.before)]
    details += [f"after:  {_standing_words(repro, bug.after)}"] if bug.after else []
    notes = [str(bug.fix or "no fix is known")] if bug.last.affected else []
    notes += [f"your code uses {', '.join(bug.usage.names[:_NAMES])}"] if bug.usage.names else []
    details += ["; ".join(notes), " ".join(repro.header.source.split())]
    yield from (printable(_INDENT + line) for line in details if line)


def _match_details(match: Match) -> Iterator[str]:
    repro = match.repro
    yield f"{repro.subject}: {repro.title}" if repro.title else repro.subject
    yield f"in the log: {match.seen}"
    if match.standing:
        yield f"in the lock: {_standing_words(repro, match.standing)}"
    if repro.header.source:
        yield " ".join(repro.header.source.split())
