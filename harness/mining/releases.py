"""Places a commit between the releases of its package."""

import logging
from collections.abc import Sequence
from functools import cache

from harness.bisecting.clone import Clone
from harness.bisecting.release_commit import ReleaseCommit, release_commit
from harness.environments.environments import Environments
from harness.errors import InputError
from harness.files import digest
from harness.git import git

log = logging.getLogger(__name__)


class ReleaseLine:
    """Holds a package's releases in version order, and the commit from which each was made."""

    def __init__(self, clone: Clone, environments: Environments, package: str, versions: Sequence[str]) -> None:
        self.versions = list(versions)
        self._made_from: dict[str, ReleaseCommit] = {}
        self._ancestors = cache(lambda commit: set(git(clone.folder, "rev-list", commit, "--").decode().split()))
        refs, problems = git(clone.folder, "for-each-ref").hex(), []
        for version in versions:
            released = [file.id for file in environments.index.release(package, version).files]
            name = f"mining/{digest(refs, version, released)}.json"  # without a tag, the search takes seconds
            try:
                found = environments.cache.load(name, ReleaseCommit)
                self._made_from[version] = found or release_commit(clone, environments, package, version)
                environments.cache.save(name, self._made_from[version])
            except InputError as error:  # older than the repository, and still worth running
                problems.append(error)
        if not self._made_from:
            raise problems[-1] if problems else InputError(f"no release of {package} is selected")
        for each in self._made_from.values():
            if each.found_by != "tag":
                log.info(
                    "%s %s has no tag; it is taken to be %s, %s", package, each.release, each.commit[:10], each.how
                )

    def commit_of(self, version: str) -> str | None:
        return self._made_from[version].commit if version in self._made_from else None

    def first_with(self, commit: str) -> str | None:
        """Return the first release that has the commit in its history."""
        return next((each.release for each in self._made_from.values() if commit in self._ancestors(each.commit)), None)

    def previous(self, version: str) -> str | None:
        at = self.versions.index(version)
        return self.versions[at - 1] if at else None

    def following(self, version: str) -> str | None:
        return next(iter(self.versions[self.versions.index(version) + 1 :]), None)

    def is_exact(self, version: str) -> bool:
        """Return whether the release's commit is known, and was not guessed from its version or its date."""
        return version in self._made_from and self._made_from[version].found_by in ("tag", "files")

    def may_have_fix(self, version: str, commit: str) -> bool:
        """Return whether a release may have the commit's change without the commit, as one with a backport does."""
        return not self.is_exact(version) or self._made_from[version].commit not in self._ancestors(commit)
