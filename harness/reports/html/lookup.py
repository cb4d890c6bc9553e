"""Collects the data from which the front page gives `repro check`'s answer for any packages."""

from collections import defaultdict

from harness.checking.evidence import ONLY_SHOWN_WITH, BugEvidence, entry_words
from harness.checking.fixes import final_releases, merged_releases
from harness.checking.installation import BUILD_LABEL, Installation
from harness.checking.table import Answer, answer_table
from harness.environments.era import pythons_for
from harness.environments.target import HOST_OS
from harness.ledger.timeline import release_order
from harness.lockfiles.read import likely_pythons
from harness.runs.summary import Summary
from harness.spec.matrix import Matrix


class Lookup:
    """The answers on the bugs that were added. The first Python and platform are those of `check` with no option."""

    def __init__(self, matrix: Matrix) -> None:
        self._labels = matrix.labels
        likeliest, *others = likely_pythons([])
        minors = sorted({likeliest, *pythons_for(None)}, key=release_order, reverse=True)
        self.pythons = {"": Installation({}, likeliest, frozenset(), other_pythons=tuple(others))}
        self.pythons |= {minor: Installation({}, minor, frozenset()) for minor in minors}
        self.platforms = {"": Installation({}, "", matrix.labels(HOST_OS), platform_is_stated=False)}
        self.platforms |= {name: Installation({}, "", matrix.labels(name)) for name in matrix.platforms}
        self._answers: dict[Answer, int] = {}
        self._bugs: list[dict[str, object]] = []
        self._releases: dict[str, list[list[str]]] = defaultdict(list)

    def add(self, summary: Summary, published: list[str], page: str) -> None:
        repro = summary.repro
        bug = BugEvidence(repro, [answer.result for answer in summary.answers], self._labels)
        table = answer_table(bug, [*self.pythons.values()], [*self.platforms.values()], self._number)
        conditional = [entry_words(entry) for entry in repro.header.affected or () if entry.with_]
        named = {"id": repro.id, "title": repro.title, "subject": repro.subject, "page": page}
        self._bugs.append({**named, "table": table, "conditional": conditional})
        self._releases[repro.subject].append(final_releases(published, bug))

    def data(self) -> dict[str, object]:
        """Return what `lookup.js` reads."""
        return {
            "bugs": self._bugs,
            "answers": list(self._answers),
            "releases": {subject: merged_releases(each) for subject, each in self._releases.items()},
            "pythons": list(self.pythons),
            "platforms": list(self.platforms),
            "default": {"python": self.pythons[""].python, "platform": HOST_OS},
            "buildLabel": BUILD_LABEL,
            "onlyShownWith": ONLY_SHOWN_WITH,
        }

    def _number(self, answer: Answer) -> int:
        return self._answers.setdefault(answer, len(self._answers))
