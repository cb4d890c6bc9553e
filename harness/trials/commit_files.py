"""Fetch the tests of a repository's commit, and the files that they need, once into the cache."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from harness.environments.cache import Cache
from harness.errors import HarnessError
from harness.files import digest
from harness.git import GitFailed, git
from harness.spec.header import Pointer
from harness.spec.listing import walk
from harness.spec.pytest_files import Tree, needed_files
from harness.trials.guard_imports import guard_imports

_AS_COMMITTED = ("-c", "core.autocrlf=false", "-c", f"core.hooksPath={os.devnull}", "--literal-pathspecs")


def commit_files(cache: Cache, pointer: Pointer, subject: str, base: Path = Path()) -> dict[str, Path]:
    """Return the files that a pointer's tests need, by their paths in the repository.

    A repository that is given by a relative path is looked for from `base`.
    """

    def make(folder: Path) -> None:
        with cache.scratch() as checkout:
            try:
                files = needed_files(_open_commit(pointer, checkout, base), pointer, subject)
            except (GitFailed, ValueError) as error:  # a server that is down looks like a wrong address
                raise HarnessError(f"the tests cannot be fetched from {pointer.repository}: {error}") from None
            if missing := [name for name in pointer.test_files if name not in files]:
                raise HarnessError(f'commit {pointer.commit} has no "{missing[0]}"')
            for name, path in files.items():
                (folder / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copy if path.is_file() else shutil.copytree)(path, folder / "tree" / name)
                if pointer.guard_imports and (name in pointer.test_files or _is_helper(path)):
                    source = guard_imports(path.read_bytes().decode(errors="surrogateescape"))
                    (folder / "tree" / name).write_bytes(source.encode(errors="surrogateescape"))

    name = f"prepared/{digest(pointer.commit, pointer.test_files, pointer.include, pointer.guard_imports, subject)}"
    cache.hold(name)
    entry = cache.entry(name, make)
    os.utime(entry)
    return {path.relative_to(entry / "tree").as_posix(): path for path in walk(entry / "tree", entry)}


def _is_helper(path: Path) -> bool:
    return path.suffix == ".py" and not path.stem.startswith("test_") and not path.stem.endswith("_test")


def _open_commit(pointer: Pointer, checkout: Path, base: Path) -> Tree:
    """Make a repository that can check out parts of the commit. Only those parts are ever downloaded."""
    from urllib.request import url2pathname  # slow to import

    repository, commit = pointer.repository or "", pointer.commit or ""
    git(checkout, "init", "--quiet", "--template=", *(("--object-format=sha256",) if len(commit) == 64 else ()))
    address = os.fsdecode(git(base, "ls-remote", "--get-url", "--", repository)).strip()  # after url.*.insteadOf
    local = base / Path(url2pathname(urlsplit(address).path) if address.startswith("file://") else address).expanduser()
    if local.is_dir():  # read in place, since a partial clone cannot serve a fetch
        objects = local / os.fsdecode(git(local, "rev-parse", "--git-path", "objects")).strip()
        (checkout / ".git/objects/info/alternates").write_bytes(os.fsencode(objects.resolve()) + b"\n")
    else:
        git(checkout, "remote", "add", "--", "origin", repository)
        git(checkout, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "origin", commit)

    def fetch(entries: Sequence[str]) -> None:
        required = {name.split("/")[0] for name in (*pointer.test_files, *pointer.include)}
        optional = [each for each in entries if local.is_dir() and each not in required]
        if rest := [each for each in entries if each not in optional]:
            git(checkout, *_AS_COMMITTED, "checkout", "--quiet", commit, "--", *rest)
        for entry in optional:
            with suppress(GitFailed):  # a partial clone may lack its large files; git still writes the others
                git(checkout, *_AS_COMMITTED, "checkout", "--quiet", commit, "--", entry)

    entries = os.fsdecode(git(checkout, "ls-tree", "-z", "--name-only", commit)).split("\0")[:-1]
    return Tree(checkout, entries, is_subject=True, fetch=fetch)
