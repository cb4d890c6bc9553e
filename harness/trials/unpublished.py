"""Packages that are on no index: a wheel by path or URL, a git ref, a project folder. Each is known by content."""

import os
import re
import shutil
import sys
import tarfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.parser import BytesHeaderParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from harness import files
from harness.environments.environments import Environments
from harness.environments.lock import Distribution, Pin
from harness.environments.target import Interpreter
from harness.errors import HarnessError, InputError
from harness.git import GitFailed, commit_of, git

_NOT_SOURCE = re.compile(r"\..*|__pycache__|.*\.egg-info|node_modules")


def is_unpublished(release: str) -> bool:
    return release.startswith("git+") or urlsplit(release).path.endswith(".whl") or "@" in release


class Unpublished:
    def __init__(
        self, environments: Environments, python: Callable[[str], Interpreter], ignored: Sequence[Path]
    ) -> None:
        """`ignored` are the harness's own folders, whose changes are no change to a project around them."""
        self._environments, self._cache, self._python = environments, environments.cache, python
        self._ignored = {path.resolve() for path in ignored}
        self._projects: dict[Path, Pin] = {}

    def release(self, subject: str, text: str) -> str:
        """Take in what `--release` names, and give the release by which its cells go: VERSION@CONTENT."""
        if text.startswith("git+"):
            pin = self._commit(text)
        else:
            pin = self._wheel(text) if urlsplit(text).path.endswith(".whl") else self.pin(text)
        if pin.name != subject:
            raise InputError(f"{text} is {pin.name}, but the repro's subject is {subject}")
        return f"{pin.version}@{pin.file.id}"

    def pin(self, release: str) -> Pin:
        content = release.rpartition("@")[2]
        pin = self._cache.load(f"files/{content}/pin.json", Pin) if content.isalnum() else None
        if not pin:
            raise HarnessError(f"{release} is not in the cache; give --release the wheel, or git+REPOSITORY@REF")
        return pin

    def dependency(self, path: Path) -> Pin:
        if path.suffix == ".whl":
            return self._wheel(str(path))
        if not any((path / name).is_file() for name in ("pyproject.toml", "setup.py")):
            raise InputError(f"{path}: a dependency by path is a wheel, or a folder with pyproject.toml or setup.py")
        if path not in self._projects:
            members = self._sources(path)
            content = files.digest({member.as_posix(): files.sha256(path / member) for member in members})
            self._projects[path] = self._archived(content, path, members)
        return self._projects[path]

    def _wheel(self, location: str) -> Pin:
        remote = bool(re.match(r"(https?|file)://", location))
        filename = unquote(urlsplit(location).path).rpartition("/")[2] if remote else Path(location).name
        try:
            name, version, _, _ = parse_wheel_filename(filename)
        except InvalidWheelFilename as error:
            raise InputError(f"{location}: {error}") from None
        if not remote and not Path(location).is_file():
            raise InputError(f"{location}: no such file")
        http = self._environments.index.http
        with self._cache.scratch() as scratch:
            http.download(http.public(location) if remote else Path(location).resolve().as_uri(), scratch / filename)
            sha256 = files.sha256(scratch / filename)
            kept = self._cache.root / "files" / sha256[:20] / filename
            pin = Pin(name, Distribution(filename, str(version), kept.as_uri(), sha256), local=True)

            def keep(folder: Path) -> None:
                shutil.move(scratch / filename, folder)
                (folder / "pin.json").write_bytes(msgspec.json.encode(pin))

            self._cache.hold(f"files/{pin.file.id}")
            os.utime(self._cache.entry(f"files/{pin.file.id}", keep))
        return pin

    def _commit(self, text: str) -> Pin:
        parts = re.fullmatch(r"git\+((?:\w+://[^/]*)?.+?)(?:@([^@]+))?", text)
        if not parts:
            raise InputError(f'"{text}" is not git+REPOSITORY@REF')
        with self._cache.scratch() as scratch:
            clone = scratch / "clone"
            try:
                git(Path(), "clone", "--quiet", "--no-checkout", "--", parts[1], str(clone))
            except GitFailed as error:  # a server that is down looks like a wrong address
                raise HarnessError(str(error)) from None
            ref = parts[2] or "HEAD"
            with suppress(GitFailed):  # a short hash cannot be fetched, but was cloned
                git(clone, "fetch", "--quiet", "--", "origin", ref)
                ref = "FETCH_HEAD"
            try:
                commit = commit_of(ref, clone)
            except GitFailed:
                raise InputError(f'{parts[1]} has no branch, tag or commit "{parts[2]}"') from None
            git(clone, "checkout", "--quiet", commit)
            # Builds read their version from the history, but must not find the credentials in its address.
            git(clone, "remote", "remove", "origin")
            (clone / ".git" / "FETCH_HEAD").unlink(missing_ok=True)
            shutil.rmtree(clone / ".git" / "logs", ignore_errors=True)
            return self._archived(commit[:20], clone, [Path()])

    def _sources(self, project: Path) -> list[Path]:
        try:
            listed = os.fsdecode(git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        except InputError:  # not a repository, or no git
            listed = ""
        paths = [project / name for name in listed.split("\0") if name] or project.rglob("*")
        return sorted(
            path.relative_to(project)
            for path in paths
            if path.is_file() and not self._ignored.intersection((path, *path.parents))
            if not any(map(_NOT_SOURCE.fullmatch, path.relative_to(project).parts))
        )

    def _archived(self, content: str, root: Path, members: Sequence[Path]) -> Pin:
        """The source as an sdist, built once to learn its name and version."""
        name, store = f"files/{content}", self._environments.store
        python = self._python(f"3.{sys.version_info.minor}")

        def archive(folder: Path) -> None:
            with tarfile.open(folder / "source.tar", "w") as tar:
                for member in members:
                    tar.add(root / member, Path("source", member).as_posix())
            file = Distribution(f"{root.name}.tar", "0", (folder / "source.tar").as_uri(), content=content)
            with self._cache.using([store.name(file, python)]):
                declared = next((store.unpacked(file, python) / "site").glob("*.dist-info/METADATA")).read_bytes()
            metadata = BytesHeaderParser().parsebytes(declared)
            url = (self._cache.root / name / "source.tar").as_uri()
            file = msgspec.structs.replace(file, version=str(Version(metadata["Version"])), url=url)
            (folder / "pin.json").write_bytes(msgspec.json.encode(Pin(canonicalize_name(metadata["Name"]), file, True)))

        self._cache.hold(name)
        os.utime(self._cache.entry(name, archive))
        return self.pin(content)
