"""Commits a night's results, and pushes them or offers them in a pull request."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.errors import HarnessError
from harness.git import GitFailed, git
from harness.spec.project import Project

_TRIES = 3
_SUBJECT = "Record the night's results"
_ADVICE = (
    "the job needs the permission `pull-requests: write`, and the repository the setting "
    '"Allow GitHub Actions to create and approve pull requests"'
)


def record(project: Project, pages: Sequence[Path], environ: Mapping[str, str]) -> str:
    """Commit the ledger and these pages, deliver the commit, and say what became of it.

    The branch may have moved during the night, and while this runs. If it refuses the push, as a protected one does,
    the commit goes to a branch of its own.
    """
    root, paths = project.root, [str(each.resolve()) for each in (*ledger_files(project), *pages) if each.exists()]
    if paths:
        git(root, "add", "--force", "--", *paths)  # many projects ignore a folder named results
    if not paths or not git(root, "diff", "--cached", "--name-only", "--", *paths):
        return "nothing to record"
    git(root, "commit", "--message", _SUBJECT, "--", *paths)
    for _ in range(_TRIES):
        try:
            # Ledgers merge by union. In any other file, what a person has written in the meantime wins.
            git(root, "pull", "--rebase", "--autostash", "--strategy-option=ours")
            git(root, "push")
            return "pushed the results"
        except GitFailed as error:
            failure = error
    try:
        if not environ.get("GITHUB_TOKEN"):
            raise failure
        return _offer(root, environ)
    except GitFailed:
        raise HarnessError(f"the results are committed, but could not be pushed: {failure}") from None


def ledger_files(project: Project) -> list[Path]:
    """Return the files that the ledger may have, and none of the others that a project keeps in that folder."""
    folder, repros = project.results_dir, project.repros() if project.repros_dir.is_dir() else []
    subjects = sorted({repro.subject for repro in repros})
    return [
        folder / ".gitattributes",
        *(folder / f"{repro.id}.jsonl" for repro in repros),
        *(folder / "releases" / f"{subject}.txt" for subject in subjects),
    ]


def _offer(root: Path, environ: Mapping[str, str]) -> str:
    """Replace the results' branch by this commit, and open a pull request unless one is open."""
    from harness.nightly.github import GitHub  # requests is slow to import

    base = git(root, "symbolic-ref", "--short", "HEAD").decode().strip()
    branch = f"repro-results/{base}"
    tip = git(root, "ls-remote", "origin", f"refs/heads/{branch}").decode().partition("\t")[0]
    if tip:
        git(root, "fetch", "origin", f"refs/heads/{branch}")
        if git(root, "log", "-1", "--format=%s", tip).decode().strip() != _SUBJECT:
            raise HarnessError(f"{base} refuses the results, and someone has added to {branch}; merge or delete it")
    git(root, "push", f"--force-with-lease={branch}:{tip}", "origin", f"HEAD:refs/heads/{branch}")
    github = GitHub(environ, f"the results are on the branch {branch}; for a pull request, {_ADVICE}")
    head = f"{github.repository.partition('/')[0]}:{branch}"
    if opened := github.request("GET", f"{github.url}/pulls", params={"head": head, "state": "open"}).json():
        return f"{base} refuses the results; updated pull request {opened[0]['number']}"
    body = "The nightly could not push these results. Until they are merged, it runs their cells again each night."
    fields = {"title": _SUBJECT, "head": branch, "base": base, "body": body}
    number = github.request("POST", f"{github.url}/pulls", json=fields).json()["number"]
    return f"{base} refuses the results; opened pull request {number}"
