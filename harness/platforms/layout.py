"""Where a trial finds its folders on a platform that mounts them, so that results read the same on every machine."""

from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

import msgspec

from harness.platforms.stage import INSIDE, Stage


class Layout(msgspec.Struct, frozen=True):
    root: PurePath
    home: PurePath
    tmp: PurePath

    @property
    def python(self) -> PurePath:
        """The prefix of a Python that was fetched for this system."""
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
        environment = stage.trial.environment
        return {self.python: Path(environment.python.prefix), self.venv: environment.root, self.inside: INSIDE}

    def writable(self, stage: Stage) -> dict[PurePath, Path]:
        return {self.work: stage.work, self.home: stage.home, self.tmp: stage.tmp, self.report: stage.report}


POSIX = Layout(PurePosixPath("/repro"), PurePosixPath("/home/repro"), PurePosixPath("/tmp"))
WINDOWS = Layout(PureWindowsPath("C:/repro"), PureWindowsPath("C:/repro/home"), PureWindowsPath("C:/repro/tmp"))
POSIX_PATH = "/usr/local/bin:/usr/bin:/bin"
