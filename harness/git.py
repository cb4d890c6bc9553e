"""git, as a program."""

import os
import subprocess
from pathlib import Path

from harness.errors import InputError


class GitFailed(InputError):
    """git ran, and refused."""


def git(folder: Path, *args: str) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *args], env=variables(), stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise InputError("this needs git, which is not on PATH") from None
    if done.returncode:
        raise GitFailed(f"git: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}")
    return done.stdout


def commit_of(revision: str, folder: Path) -> str:
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitFailed as error:
        raise GitFailed(f'"{revision}" is not a commit of a repository at {folder} ({error})') from None


def variables() -> dict[str, str]:
    """Inside a git hook, these would point every command at the user's own repository, whatever the folder."""
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    return {name: value for name, value in os.environ.items() if name not in elsewhere}
