"""One GitHub issue for each surprise in the ledger. What an issue has told is kept in its first line."""

import re
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from harness.errors import printable
from harness.files import digest
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import release_order
from harness.nightly.github import GitHub
from harness.reports import markdown
from harness.reports.sentence import listed
from harness.reports.terminal import rerun
from harness.runs.summary import Summary

LABEL = "repro-surprise"
_BODY_BYTES = 60_000  # GitHub takes 65,536 characters
_MARK = re.compile(rf"<!-- {LABEL} (\w+) ([\w,]*) -->")
_TOLD = 2000  # cells in one issue's first line


class Surprise(msgspec.Struct, frozen=True):
    """A repro's cells that contradict it in the same direction."""

    summary: Summary
    results: tuple[Result, ...]

    @property
    def key(self) -> str:
        return digest(self.summary.repro.id, self.results[0].outcome)

    @property
    def title(self) -> str:
        repro, first = self.summary.repro, self.results[0]
        verb = "no longer shows" if first.outcome is Outcome.CLEAN else "shows unexpectedly"
        return printable(f"{repro.id} {verb} on {repro.subject} {first.cell.release}")[:250]

    def cells(self, results: Iterable[Result]) -> str:
        own = list(results)
        releases = listed(list(dict.fromkeys(each.cell.release for each in own)))
        words = f"{self.summary.repro.subject} {releases}: {own[0].outcome}, and the repro expects the opposite."
        commands = "\n".join(rerun(each, self.summary.name) for each in own[-10:])
        return f"{markdown.text(words)}\n\n{markdown.fence(commands, 'sh')}"

    @property
    def body(self) -> str:
        mark = f"<!-- {LABEL} {self.key} {','.join(map(_name, self.results))} -->"
        advice = f"If that is right, {markdown.code(f'repro matrix {self.summary.name} --accept')} updates the repro."
        return markdown.fitted([mark, self.cells(self.results), advice, *markdown.section(self.summary)], _BODY_BYTES)


class _Issue(msgspec.Struct):
    number: int
    state: str
    body: str | None = None


def surprises(summary: Summary) -> Iterator[Surprise]:
    """Yield a repro's unexpected bugs as one surprise, and its unexpected clean results as another."""
    results = [each.result for each in summary.surprises if not each.result.here]
    results.sort(key=lambda each: release_order(each.cell.release))
    for outcome in (Outcome.REPRODUCED, Outcome.CLEAN):
        if own := [each for each in results if each.outcome is outcome]:
            yield Surprise(summary, tuple(own[-_TOLD:]))


class Tracker:
    """The repository's issues about surprises."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        github = GitHub(environ, "the repository needs issues turned on, and the job the permission `issues: write`")
        self._request, self._url = github.request, f"{github.url}/issues"

    def tell(self, found: Iterable[Surprise]) -> Iterator[str]:
        """Open or update issues, and yield what was done. Cells that any issue names, even closed, are left out."""
        marked = [(issue, mark) for issue in self._labelled() if (mark := _MARK.match(issue.body or ""))]
        for surprise in found:
            own = [(issue, mark[2].split(",")) for issue, mark in marked if mark[1] == surprise.key]
            told = {name for _, names in own for name in names}
            untold = [each for each in surprise.results if _name(each) not in told]
            number = next((issue.number for issue, _ in own if issue.state == "open"), None)
            if untold and number:
                self._request("POST", f"{self._url}/{number}/comments", json={"body": surprise.cells(untold)})
                self._request("PATCH", f"{self._url}/{number}", json={"body": surprise.body})
                yield f"updated issue {number}: {surprise.title}"
            elif untold:
                fields = {"title": surprise.title, "body": surprise.body, "labels": [LABEL]}
                yield f"opened issue {self._request('POST', self._url, json=fields).json()['number']}: {surprise.title}"

    def _labelled(self) -> Iterator[_Issue]:
        url: str | None = f"{self._url}?labels={LABEL}&state=all&per_page=100"
        while url:
            response = self._request("GET", url)
            yield from msgspec.json.decode(response.content, type=list[_Issue])
            url = response.links.get("next", {}).get("url")


def _name(result: Result) -> str:
    return digest(result.cell, result.via)[:8]
