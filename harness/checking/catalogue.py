"""The known bugs of a project and of the package, with their evidence."""

from functools import cache

from harness.checking.evidence import BugEvidence
from harness.checking.fixes import final_releases, merged_releases
from harness.ledger.releases import known_releases
from harness.ledger.store import Ledger
from harness.ledger.timeline import current
from harness.spec.project import Project


class Catalogue:
    """Holds every repro, and reads the results of a subject when they are first asked for."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.repros = project.repros(bundled=True)
        self.bugs_of = cache(self._read_bugs)
        self.releases_of = cache(self._read_releases)

    def _read_bugs(self, subject: str) -> list[BugEvidence]:
        project = self._project
        ledger = Ledger(project.results_dir, project.bundled_results)
        return [
            BugEvidence(repro, current(repro, ledger.read(repro.id, tails=False)), project.matrix.labels)
            for repro in self.repros
            if repro.subject == subject
        ]

    def _read_releases(self, subject: str) -> list[str]:
        published = known_releases(subject, self._project.results_dir, self._project.bundled_results)
        return merged_releases(final_releases(published, bug) for bug in self.bugs_of(subject))
