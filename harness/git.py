"""Runs the git program."""

import logging
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from harness.errors import HarnessError, InputError, redact

log = logging.getLogger(__name__)


class GitFailed(InputError):
    """git ran and exited with an error."""


def git(folder: Path, *args: str) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *args], env=variables(), stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise InputError("this needs git, which is not on PATH") from None
    if done.returncode:
        if b"No space left on device" in done.stderr:
            raise HarnessError("git: the disk is full")
        raise GitFailed(f"git: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}")
    return done.stdout


def commit_of(revision: str, folder: Path) -> str:
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitFailed as error:
        raise GitFailed(f'"{revision}" is not a commit of a repository at {folder} ({error})') from None


def check_out(clone: Path, commit: str, origin: str) -> None:
    """Make a clone's files those of a commit and its submodules, and nothing else.

    A copy of a repository often lacks its largest files, such as videos. It will do if none of them is Python.
    """
    try:
        git(clone, "checkout", "--quiet", "--force", "--detach", commit)
    except GitFailed:
        git(clone, "read-tree", "--empty")
        git(clone, "clean", "--quiet", "-dffx")
        git(clone, "read-tree", commit)
        git(clone, "update-ref", "--no-deref", "HEAD", commit)
        with suppress(GitFailed):
            git(clone, "checkout-index", "--all", "--force")
        absent = os.fsdecode(git(clone, "ls-files", "-z", "--deleted")).split("\0")[:-1]
        if not absent or any(name.endswith(".py") for name in absent):
            raise
        log.debug("%s lacks %d files of %s, such as %s", redact(origin), len(absent), commit[:10], absent[0])
    git(clone, "clean", "--quiet", "-dffx")
    _check_out_submodules(clone, origin)


def _check_out_submodules(clone: Path, origin: str) -> None:
    """Check out a clone's submodules. Only a repository of this machine may name others of this machine."""
    if not (clone / ".gitmodules").is_file():
        return
    local = os.path.exists(origin) or origin.startswith("file:")
    allowed = f"protocol.file.allow={'always' if local else 'user'}"
    try:
        git(clone, "-c", allowed, "submodule", "--quiet", "update", "--init", "--recursive", "--force")
    except GitFailed as error:  # they often hold only documents or test data
        log.warning("going on without the submodules of %s: %s", redact(origin), str(error).partition("\n")[0])


def variables() -> dict[str, str]:
    """Return the variables for git, without those by which a hook points every command at the user's repository."""
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    return {name: value for name, value in os.environ.items() if name not in elsewhere}
