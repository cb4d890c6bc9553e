"""Where a trial finds its folders on a platform that mounts them, so that results read the same on every machine."""

from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

import msgspec

from harness.platforms.stage import INSIDE, Stage


class Layout(msgspec.Struct, frozen=True):
    """The paths of a trial's folders on one kind of system."""

    root: PurePath
    home: PurePath
    tmp: PurePath

    @property
    def python(self) -> PurePath:
        """Return the prefix of a Python that was fetched for this system."""
        return self.root / "python"

    @property
    def venv(self) -> PurePath:
        return self.root / "env"

    @property
    def work(self) -> PurePath:
        return self.root / "work"

    @property
    def report(self) -> PurePath:
        return self.root / "report"

    @property
    def inside(self) -> PurePath:
        return self.root / "inside"

    def readable(self, stage: Stage) -> dict[PurePath, Path]:
        """Return the folders that a trial can only read: where it finds each, and where that is on the host."""
        environment = stage.trial.environment
        packages = {self.venv / path: folder for path, folder in environment.mounts}
        return {
            self.python: Path(environment.python.prefix),
            self.venv: environment.root,
            self.inside: INSIDE,
        } | packages

    def data(self, stage: Stage) -> dict[PurePath, Path]:
        """Return the repro's data, which a trial can only read although it lies in the working folder."""
        return {self.work / name: path for name, path in stage.trial.data.items()}

    def writable(self, stage: Stage) -> dict[PurePath, Path]:
        """Return the folders that a trial can write to, in the same way."""
        return {self.work: stage.work, self.home: stage.home, self.tmp: stage.tmp, self.report: stage.report}


POSIX = Layout(PurePosixPath("/repro"), PurePosixPath("/home/repro"), PurePosixPath("/tmp"))
WINDOWS = Layout(PureWindowsPath("C:/repro"), PureWindowsPath("C:/repro/home"), PureWindowsPath("C:/repro/tmp"))
POSIX_PATH = "/usr/local/bin:/usr/bin:/bin"
