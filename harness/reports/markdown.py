"""Writes GitHub's Markdown, for an issue, a step summary or a page of docs. Whatever a stranger wrote stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from harness.errors import InputError, printable
from harness.files import read_text
from harness.ledger.result import Result
from harness.ledger.timeline import Timeline
from harness.reports import findings
from harness.reports.news import News
from harness.reports.sentence import change_words, listed, series_name
from harness.reports.terminal import rows as timeline_rows
from harness.runs.summary import Summary

SUMMARY_BYTES = 1_000_000  # GitHub drops a step summary of more than 1 MiB
START, END = "<!-- repro-report:start -->", "<!-- repro-report:end -->"
_TABLE_HEAD = "| repro | bug | what was measured |\n|---|---|---|\n"


def render(summaries: Iterable[Summary]) -> str:
    """Return a section for each repro, after a table of them if there are several."""
    parts = [(_table_row(each), "\n\n".join(section(each))) for each in summaries]
    contents = [_TABLE_HEAD + "\n".join(row for row, _ in parts)] if len(parts) > 1 else []
    return fitted([*contents, *(body for _, body in parts)])


def render_news(found: Iterable[News], heading: str) -> str:
    blocks = news_blocks(found)
    return fitted([f"## {text(heading)}", *(blocks or ["Nothing is new."])])


def news_blocks(found: Iterable[News]) -> list[str]:
    return [
        f"**{code(each.summary.repro.id)}** {text(each.summary.repro.title)}\n\n"
        + "\n".join(f"- {text(line)}" for line in each.lines)
        for each in found
        if each.lines
    ]


def update_table(path: Path, summaries: Iterable[Summary]) -> None:
    """Rewrite the table between the file's markers. Written and mined repros get one each, where there are both."""
    document = read_text(path)
    found = re.search(rf"^{START}[ \t]*\n(.*?)^{END}", document, re.MULTILINE | re.DOTALL)
    if not found:
        raise InputError(f"{path}: put the lines {START} and {END} where the table should stand")
    written, mined = list[str](), list[tuple[str, str]]()
    for each in summaries:
        if findings.is_mined(each.repro):
            mined.append((each.repro.subject, _table_row(each)))
        else:
            written.append(_table_row(each))
    tables = {"Written repros": written} if written or not mined else {}
    for subject, row in sorted(mined, key=lambda pair: pair[0]):
        tables.setdefault(f"Mined from {text(subject)}", []).append(row)
    table = "\n" + "".join(
        (f"## {heading} ({len(rows)})\n\n" if len(tables) > 1 else "")
        + _TABLE_HEAD
        + "".join(f"{row}\n" for row in rows)
        + "\n"
        for heading, rows in tables.items()
    )
    if table != found[1]:
        newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
        path.write_text(document[: found.start(1)] + table + document[found.end(1) :], "utf-8", newline=newline)


def section(summary: Summary) -> Iterator[str]:
    """Yield the blocks of one repro's section, the answer first."""
    repro, distinct = summary.repro, findings.distinct_timelines(summary.timelines)
    yield f"## {code(repro.id)}{': ' if repro.title else ''}{text(repro.title)}"
    for sentence, where in findings.findings(summary, distinct):
        yield f"**{text(sentence)}**" + (f" ({text(where)})" if where else "")
    if summary.surprises:
        releases = list(dict.fromkeys(each.result.cell.release for each in summary.surprises))
        yield f"Contrary to what the repro expects: {text(repro.subject)} {text(listed(releases))}."
    for timeline in summary.timelines:
        yield _timeline(summary, timeline)
    for timeline in distinct:
        yield from _lock_differences(summary, timeline)
    for result in findings.examples(result for timeline in distinct for result in timeline.results):
        yield evidence(summary, result)
    yield folded("The repro" if repro.header.pytest else "The script", fence(repro.source, "python"))


def evidence(summary: Summary, result: Result) -> str:
    """Return a folded block with a result's output, its command and its lock."""
    blocks = [fence(result.tail)] if result.tail else []
    blocks += ["Run it again:", fence(result.cell.command(summary.name), "sh")]
    blocks += ["Its lock:", fence(result.lock.replace(" ", "\n"))] if result.lock else []
    blocks += [f"Relaxed: {code(each)}" for each in result.relaxed]
    where = f"{summary.repro.subject} {result.cell.release}, Python {result.python}, {result.cell.series.platform}"
    return folded(f"{result.outcome} on {where}", "\n\n".join(blocks))


def fitted(blocks: Sequence[str], limit: int = SUMMARY_BYTES) -> str:
    """Join as many whole blocks as fit in the limit, and say so if some do not."""
    size = 200
    for at, block in enumerate(blocks):
        size += len(block.encode()) + 2
        if size > limit:
            return "\n\n".join([*blocks[:at], "The rest is left out for its length; the HTML report has it all."])
    return "\n\n".join(blocks)


def text(words: str) -> str:
    """Escape text for Markdown. A zero-width space keeps GitHub from notifying a person or linking an issue."""
    escaped = re.sub(r"[\\`*_\[\]<>&|~$#!]|:(?=\S)|^[-+=]|(?<=www)\.", r"\\\g<0>", " ".join(printable(words).split()))
    return re.sub(r"@|#(?=\d)", r"\g<0>&#8203;", escaped)


def code(words: str) -> str:
    words = " ".join(printable(words).split())
    ticks, gap = _ticks(words, 1), " " if "`" in words else ""
    return f"{ticks}{gap}{words}{gap}{ticks}" if words else ""


def fence(body: str, language: str = "text") -> str:
    ticks = _ticks(body, 3)
    return f"{ticks}{language}\n{printable(body).rstrip()}\n{ticks}"


def folded(label: str, body: str) -> str:
    label = re.sub(r"[^\w .,:;()+-]", lambda found: f"&#{ord(found[0])};", " ".join(printable(label).split()))
    return f"<details><summary>{label}</summary>\n\n{body}\n\n</details>"


def _ticks(body: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", body)), default=0) + 1)


def _in_table(words: str) -> str:
    """Return the words as code for a table, which splits at a bar even inside code."""
    return code(words).replace("|", "\\|")


def _table_row(summary: Summary) -> str:
    repro, address = summary.repro, findings.web_address(summary.repro.header.source)
    title = text(repro.title)
    title = f"[{title or 'report'}]({quote(address, safe=':/?#=&%')})" if address else title
    said = "<br>".join(
        text(sentence) + (f" ({text(where)})" if where else "")
        for sentence, where in findings.findings(summary, findings.distinct_timelines(summary.timelines))
    )
    return f"| {_in_table(repro.id)} | {title} | {said} |"


def _timeline(summary: Summary, timeline: Timeline) -> str:
    name = series_name(timeline, summary.timelines)
    lines = [f"| {text(summary.repro.subject)} | Python | {text(name)} | |", "|---|---|---|---|"]
    lines += [
        f"| {text(row.span)} | {text(row.python)} | {row.first.outcome} | {_in_table(row.detail)} |"
        for row in timeline_rows(timeline)
    ]
    lines += ["", f"Not tested in between: {text(listed(timeline.untested))}."] if timeline.untested else []
    return "\n".join(lines)


def _lock_differences(summary: Summary, timeline: Timeline) -> Iterator[str]:
    """Yield for each change the packages that moved with the release, since one of those may be its cause."""
    by_release = {each.cell.release: each for each in timeline.results}
    for change in timeline.changes[:10]:
        old, new = (
            {**each.versions, "python": each.python} for each in (by_release[change.before], by_release[change.after])
        )
        moved = [
            f"{name} {old.get(name, '(absent)')} -> {new.get(name, '(absent)')}"
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name)
        ]
        label = f"What differs between the two environments where it was {change_words(change, summary.repro.subject)}"
        yield folded(label, fence("\n".join(moved)))
