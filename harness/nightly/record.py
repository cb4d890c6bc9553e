"""A night's results, committed and pushed."""

from pathlib import Path

from harness.errors import HarnessError
from harness.git import GitFailed, git
from harness.spec.project import Project

_TRIES = 3


def record(project: Project, also: Path | None = None) -> bool:
    """Whether there was anything to commit. The branch may have moved during the night, and while this runs."""
    root, paths = project.root, [str(each.resolve()) for each in (project.results_dir, also) if each and each.exists()]
    if not paths or not git(root, "status", "--porcelain", "--", *paths):
        return False
    git(root, "add", "--", *paths)
    git(root, "commit", "--message", "Record the night's results", "--", *paths)
    for _ in range(_TRIES):
        try:
            # Ledgers merge by union. In any other file, what a person has written in the meantime wins.
            git(root, "pull", "--rebase", "--autostash", "--strategy-option=ours")
            git(root, "push")
            return True
        except GitFailed as error:
            failure = error
    raise HarnessError(f"the results are committed, but could not be pushed: {failure}")
