"""Builds the data from which the front page gives `repro check`'s answer for any packages."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from harness.checking.evidence import ONLY_SHOWN_WITH, BugEvidence, entry_words
from harness.checking.fixes import final_releases, merged_releases
from harness.checking.installation import BUILD_LABEL, Installation
from harness.checking.table import AnswerTable, answer_table
from harness.environments.era import pythons_for
from harness.environments.target import HOST_OS
from harness.ledger.timeline import release_order
from harness.lockfiles.read import likely_pythons
from harness.runs.summary import Summary
from harness.spec.matrix import Matrix


class BugAnswers(Struct, frozen=True):
    """One bug as `lookup.js` reads it."""

    id: str
    title: str
    subject: str
    page: str
    conditional: list[str]  # the entries of `affected` that name another package, in words
    table: AnswerTable


class Lookup:
    """The Pythons and platforms that the page offers. The first of each is what `check` takes with no option."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        likeliest, *others = likely_pythons([])
        minors = sorted({likeliest, *pythons_for(None)}, key=release_order, reverse=True)
        self.pythons = {"": Installation({}, likeliest, frozenset(), other_pythons=tuple(others))}
        self.pythons |= {minor: Installation({}, minor, frozenset()) for minor in minors}
        self.platforms = {"": Installation({}, "", matrix.labels(HOST_OS), platform_is_stated=False)}
        self.platforms |= {name: Installation({}, "", matrix.labels(name)) for name in matrix.platforms}

    def answers(self, summary: Summary, published: list[str], page: str) -> tuple[BugAnswers, list[str]]:
        """Return every answer on one bug, and the releases to which its subject could be upgraded."""
        repro = summary.repro
        bug = BugEvidence(repro, [answer.result for answer in summary.answers], self._matrix.labels)
        table = answer_table(bug, [*self.pythons.values()], [*self.platforms.values()])
        conditional = [entry_words(entry) for entry in repro.header.affected or () if entry.with_]
        answers = BugAnswers(repro.id, repro.title, repro.subject, page, conditional, table)
        return answers, final_releases(published, bug)

    def data(self, bugs: Sequence[tuple[BugAnswers, list[str]]]) -> dict[str, object]:
        """Return what `lookup.js` reads, from what `answers` returned for each bug."""
        releases = defaultdict(list)
        for bug, own in bugs:
            releases[bug.subject].append(own)
        return {
            "bugs": [bug for bug, _ in bugs],
            "releases": {subject: merged_releases(each) for subject, each in releases.items()},
            "pythons": list(self.pythons),
            "platforms": list(self.platforms),
            "default": {"python": self.pythons[""].python, "platform": HOST_OS},
            "buildLabel": BUILD_LABEL,
            "onlyShownWith": ONLY_SHOWN_WITH,
        }
