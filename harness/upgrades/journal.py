"""Keep an unfinished search's runs in the cache, so that the same command resumes it."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from harness.environments.cache import Cache, remove
from harness.files import digest
from harness.upgrades.folder import Folder, FolderState
from harness.upgrades.run import Run

# These differ between two terminals, or two calls from one.
_INCIDENTAL = re.compile(r"_|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|GPG_TTY|(?:SSH|TERM|TMUX|XDG_SESSION|ITERM|WT)\w*")


class Progress(Struct):
    """Holds all that a search has learnt. It is changed in place."""

    runs: list[Run] = field(default_factory=list)
    copies: bool | None = None  # True: every run is in a copy of the folder; False: the command fails in a copy
    as_if_compiled: bool = False  # GOOD passes only where compiling a package gives no warnings
    # What passed and failed on one lock before the runs moved to copies.
    unsteady: list[str] = field(default_factory=list)
    # The tests that failed on GOOD in the folder itself.
    failed_in_place: list[str] = field(default_factory=list)


class _Entry(Struct):
    progress: Progress
    runs: list[str]  # the names under which they are kept
    folder: FolderState


class Journal:
    """Saves and restores one search. `identity` is all that the search depends on, but the folder and the variables."""

    def __init__(self, cache: Cache, folder: Folder, identity: Sequence[object]) -> None:
        variables = {name: value for name, value in os.environ.items() if not _INCIDENTAL.fullmatch(name)}
        self._cache, self._folder = cache, folder
        self._name = f"upgrades/{digest(str(folder.path), variables, identity)}"
        self._names: dict[int, tuple[Run, str]] = {}

    def load(self) -> Progress:
        """Return the progress of an interrupted search, unless a file of the folder has changed since."""
        entry = self._cache.load(f"{self._name}/entry.json", _Entry)
        if not entry or entry.folder.files != self._folder.state.files:
            return Progress()
        for name in entry.runs:
            if not (run := self._cache.load(name, Run)):
                return Progress()
            entry.progress.runs.append(run)
            self._names[id(run)] = run, name
        self._folder.state = entry.folder
        return entry.progress

    def save(self, progress: Progress) -> None:
        for run in progress.runs:
            if id(run) not in self._names:
                self._cache.save(name := f"{self._name}/{os.urandom(6).hex()}.json", run)
                self._names[id(run)] = run, name  # only now, since Ctrl-C may come during the save
        rest = replace(progress, runs=[])
        names = [self._names[id(run)][1] for run in progress.runs]
        self._cache.save(f"{self._name}/entry.json", _Entry(rest, names, self._folder.state))

    def remove(self) -> None:
        remove(self._cache.root / self._name)
