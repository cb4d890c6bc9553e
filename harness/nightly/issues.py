"""One GitHub issue for each surprise in the ledger. What an issue has told is kept in its first line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import requests

from harness.errors import HarnessError, InputError
from harness.files import digest
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import release_order
from harness.reports import markdown
from harness.reports.sentence import listed
from harness.reports.terminal import plain, rerun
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
        return plain(f"{repro.id} {verb} on {repro.subject} {first.cell.release}")[:250]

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
    results = [each.result for each in summary.surprises if not each.result.here]
    results.sort(key=lambda each: release_order(each.cell.release))
    for outcome in (Outcome.REPRODUCED, Outcome.CLEAN):
        if own := [each for each in results if each.outcome is outcome]:
            yield Surprise(summary, tuple(own[-_TOLD:]))


class Tracker:
    def __init__(self, environ: Mapping[str, str]) -> None:
        names = ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")
        if missing := [name for name in names if not environ.get(name)]:
            raise InputError(f"set {', '.join(missing)}, as in a GitHub workflow; --dry-run needs none")
        api, repository, token = (environ[name] for name in names)
        self._url = f"{api.rstrip('/')}/repos/{repository}/issues"
        self._session = requests.Session()
        self._session.headers.update({"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"})

    def tell(self, found: Iterable[Surprise]) -> Iterator[str]:
        """Says what it did. Cells that an issue has told, even a closed one, are not told again."""
        marked = [(issue, mark) for issue in self._labelled() if (mark := _MARK.match(issue.body or ""))]
        for surprise in found:
            own = [(issue, mark[2].split(",")) for issue, mark in marked if mark[1] == surprise.key]
            told = {name for _, names in own for name in names}
            untold = [each for each in surprise.results if _name(each) not in told]
            number = next((issue.number for issue, _ in own if issue.state == "open"), None)
            if untold and number:
                self._ask("POST", f"{self._url}/{number}/comments", json={"body": surprise.cells(untold)})
                self._ask("PATCH", f"{self._url}/{number}", json={"body": surprise.body})
                yield f"updated issue {number}: {surprise.title}"
            elif untold:
                fields = {"title": surprise.title, "body": surprise.body, "labels": [LABEL]}
                yield f"opened issue {self._ask('POST', self._url, json=fields).json()['number']}: {surprise.title}"

    def _labelled(self) -> Iterator[_Issue]:
        url: str | None = f"{self._url}?labels={LABEL}&state=all&per_page=100"
        while url:
            response = self._ask("GET", url)
            yield from msgspec.json.decode(response.content, type=list[_Issue])
            url = response.links.get("next", {}).get("url")

    def _ask(self, method: str, url: str, **options: Any) -> requests.Response:
        response = self._session.request(method, url, timeout=60, **options)
        if not response.ok:
            advice = "the repository needs issues turned on, and the job the permission `issues: write`"
            raise HarnessError(f"GitHub answered {response.status_code} to {method} {url}; {advice}")
        return response


def _name(result: Result) -> str:
    return digest(result.cell, result.via)[:8]
