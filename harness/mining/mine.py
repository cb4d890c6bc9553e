"""Runs `repro mine`: finds the candidates, judges each, and writes and measures the repros."""

import logging
import os
import zipfile
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.bisecting.clone import Clone
from harness.errors import HarnessError, InputError, printable, redact
from harness.git import git
from harness.mining.commit_runs import CommitRuns, Rejected
from harness.mining.fix_finder import FixFinder
from harness.mining.history import Candidate, History
from harness.mining.pointer import PointerText, repro_id
from harness.mining.releases import ReleaseLine
from harness.mining.timeline import Measured, measure, store_first_runs
from harness.planning.plan import choose
from harness.runs.driver import Driver
from harness.spec.project import repro_files
from harness.spec.pytest_files import import_names_like
from harness.spec.repro import Repro, load_repro

log = logging.getLogger(__name__)


class MiningOptions(Struct, frozen=True, kw_only=True):
    """The options of `repro mine`, which `docs/mining.md` explains."""

    repository: str
    commits: str | None = None
    output: Path | None = None
    releases: str = "all"
    keep: Sequence[str] = ()  # COMMIT or COMMIT:TEST
    with_: Sequence[str] = ()
    timeout: float = 60
    draft: bool = False


class Bug(Struct, frozen=True):
    """A candidate that fixed a bug, and its repro."""

    repro: Repro
    commit: str
    before: str
    after: str
    timeline: Measured | None  # None for a draft


class Rejection(Struct, frozen=True):
    """A candidate that gave no repro, and why."""

    commit: str
    why: str
    is_error: bool = False  # the index, the disk or the harness failed, so another run may judge it


class Mined(Struct, frozen=True):
    """What became of every candidate."""

    subject: str
    bugs: list[Bug]
    rejected: list[Rejection]

    @property
    def exit_status(self) -> int:
        return 3 if any(each.is_error for each in self.rejected) else 0


def mine(driver: Driver, subject: str, options: MiningOptions) -> Mined:
    """Judge every candidate, writing each repro and its results as soon as it is found."""
    resources = driver.resources
    versions = choose(subject, [options.releases], resources.index)
    with resources.cache.scratch() as folder:
        address = os.fsdecode(git(Path(), "ls-remote", "--get-url", "--", options.repository)).strip()
        clone = Clone(address if os.path.isdir(address) else options.repository, folder, lean=False)
        kept: dict[str, list[str]] = {}
        for ref, _, test in (each.partition(":") for each in options.keep):
            kept.setdefault(clone.resolve(ref), []).extend(filter(None, [test]))
        ends = clone.range(options.commits) if options.commits else None
        history = History(clone.folder, _import_names(driver, subject, versions))
        if not any(map(history.installed_path, history.files(ends[1] if ends else next(iter(kept), "HEAD")))):
            names = " or ".join(sorted(history.packages))
            raise InputError(f"{options.repository} holds no package named {names}; is it the repository of {subject}?")
        line = ReleaseLine(clone, resources.environments, subject, versions)
        candidates = _candidates(history, line, ends, kept)
        miner, done = _Miner(driver, subject, options, history, line, kept), count(1)

        def judge(candidate: Candidate) -> Bug | Rejection:
            found = miner.judge(candidate)
            said = found.why if isinstance(found, Rejection) else f"fixed a bug in {found.after}: {found.repro.id}"
            log.info("candidate %d/%d, %s: %s", next(done), len(candidates), candidate.commit[:10], printable(said))
            return found

        found = resources.map(judge, candidates)
    bugs = [each for each in found if isinstance(each, Bug)]
    return Mined(subject, bugs, [each for each in found if isinstance(each, Rejection)])


class _Miner:
    """Turns candidates into repros, from several threads."""

    def __init__(
        self,
        driver: Driver,
        subject: str,
        options: MiningOptions,
        history: History,
        line: ReleaseLine,
        kept: Mapping[str, list[str]],
    ) -> None:
        self._driver, self._subject, self._options = driver, subject, options
        self._history, self._line, self._kept = history, line, kept
        self._output = options.output or driver.project.repros_dir / "mined"
        self._output.mkdir(parents=True, exist_ok=True)
        paths = repro_files(options.output or driver.project.repros_dir).values()
        self._existing = {
            repro.header.pytest.commit: repro
            for repro in map(load_repro, paths)
            if repro.header.pytest and repro.subject == subject and repro.header.reported in line.versions
        }

    def judge(self, candidate: Candidate) -> Bug | Rejection:
        """Find, measure and write the candidate's repro, or say why it has none."""
        try:
            repro, before, after = self._repro_of(candidate)
            if candidate.commit in self._kept and not self._options.draft:
                store_first_runs(self._driver, repro, (before, after))
            timeline = None if self._options.draft else measure(self._driver, repro, self._line.versions, before, after)
        except Rejected as rejected:
            return Rejection(candidate.commit, redact(str(rejected)))
        except HarnessError as error:
            return Rejection(candidate.commit, f"it could not be judged: {str(error).splitlines()[0]}", is_error=True)
        repro = timeline.repro if timeline else repro
        if not repro.path.exists() or files.read_text(repro.path) != repro.source:
            files.write_atomically(repro.path, repro.source.encode())
        return Bug(repro, candidate.commit, before, after, timeline)

    def _repro_of(self, candidate: Candidate) -> tuple[Repro, str, str]:
        """Return the commit's repro and the releases around it. One that is there already keeps its author's edits."""
        existing = self._existing.get(candidate.commit)
        if existing and (before := existing.header.reported) and (after := self._line.following(before)):
            return existing, before, after
        finder = FixFinder(self._history, self._line, candidate, self._kept.get(candidate.commit))
        pointer = PointerText(
            subject=self._subject,
            repository=self._address(),
            commit=candidate.commit,
            tests=finder.tests,
            timeout=self._options.timeout,
            dependencies=self._options.with_,
        )
        fix = finder.fix(CommitRuns(self._driver, self._history, pointer, self._output))
        path = self._output / f"{repro_id(self._subject, fix.pointer.tests[0], candidate.commit)}.py"
        return fix.pointer.repro(path), fix.before, fix.after

    def _address(self) -> str:
        """Return the repository as a repro names it: relative to the repro if it is in the project, else as given."""
        given = self._options.repository
        if not os.path.exists(given):
            return given if given.startswith("ssh://") else redact(given)
        place, root, output = Path(given).resolve(), self._driver.project.root, self._output.resolve()
        together = place.is_relative_to(root) and output.is_relative_to(root)
        return Path(os.path.relpath(place, output) if together else place).as_posix()


def _candidates(
    history: History, line: ReleaseLine, ends: tuple[str, str] | None, kept: Mapping[str, list[str]]
) -> list[Candidate]:
    """Return those of the range and those to keep. With neither, the range is all since the first release."""
    first = next(filter(None, map(line.commit_of, line.versions)))
    found = history.candidates(["..".join(ends or (first, "HEAD"))]) if ends or not kept else []
    for commit in kept:
        if all(each.commit != commit for each in found):
            if not (own := history.candidates(["--no-walk", commit])):
                raise InputError(f"--keep: commit {commit[:10]} does not change both source and tests")
            found += own
    return found


def _import_names(driver: Driver, subject: str, versions: Sequence[str]) -> set[str]:
    """Return the top-level packages and modules in the subject's newest wheel, and the one that its name suggests."""
    resources = driver.resources
    releases = (resources.index.release(subject, version) for version in reversed(versions))
    wheel = next((file for release in releases for file in release.files if file.is_wheel), None)
    paths = []
    if wheel:
        with resources.cache.scratch() as folder:
            resources.index.http.download(wheel.url, folder / "wheel")
            with zipfile.ZipFile(folder / "wheel") as archive:
                paths = archive.namelist()
    tops = {path.partition("/")[0].removesuffix(".py") for path in paths if path.endswith(".py")}
    return (tops - {"test", "tests", "docs", "examples"}) | import_names_like(subject)
