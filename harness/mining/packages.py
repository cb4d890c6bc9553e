"""Works out which packages a commit's tests need besides the subject."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath
from sys import stdlib_module_names

from packaging.utils import canonicalize_name

from harness.authoring.packages import requirements_for
from harness.mining.history import History
from harness.mining.syntax import top_level_imports
from harness.platforms.base import PytestCase

_PACKAGING_FILE = re.compile(r"pyproject\.toml|setup\.(py|cfg)|tox\.ini|(\w+/)?[\w-]*req[\w-]*(/[\w-]+)?\.(txt|in)")
_MISSING_MODULE = re.compile(r"(?:No module named|could not import) '(\w+)")


class NeededPackages:
    """Names the packages that the tests of one commit import, or fail for want of."""

    def __init__(self, history: History, commit: str) -> None:
        self._history, self._commit = history, commit
        self._files = set(history.files(commit))

    def imported(self, test_files: Collection[str]) -> list[str]:
        """Return the declared packages that these files, their conftests and their helpers always import."""
        conftests = (str(folder / "conftest.py") for name in test_files for folder in PurePosixPath(name).parents)
        reached = [name for name in dict.fromkeys((*test_files, *conftests)) if name in self._files]
        modules = set()
        for path in reached:
            for level, module in top_level_imports(self._history.tree(self._commit, path)):
                reached += [each for each in self._helpers(path, level, module) if each not in reached]
                if not level:
                    modules.add(module.partition(".")[0])
        choices = map(self.providers, sorted(modules.difference(self._own_modules)))
        return [names[0] for names in choices if names and names[0] in self._declared]

    def missing_modules(self, cases: Iterable[PytestCase]) -> set[str]:
        """Return the modules of other packages for want of which these tests failed or were skipped."""
        texts = (text for case in cases for text in (case.reason, *(each.message for each in case.raised)))
        return {module for text in texts for module in _MISSING_MODULE.findall(text)} - self._own_modules

    def providers(self, module: str) -> list[str]:
        """Return the packages that may provide a module, those that the project declares first."""
        guesses = dict.fromkeys((*requirements_for([module]), canonicalize_name(module.strip("_"))))
        return sorted(filter(None, guesses), key=lambda name: name not in self._declared)

    def plugins(self) -> list[str]:
        """Return the pytest plugins that the project declares."""
        return sorted(name for name in self._declared if re.fullmatch(r"pytest(-[a-z]+)+", name))

    def _helpers(self, importer: str, level: int, module: str) -> Iterator[str]:
        """Yield the files of the tests that an import in `importer` may load."""
        folders = list(PurePosixPath(importer).parents)
        parts = module.split(".")
        for folder in folders[level - 1 : level] if level else folders:
            for depth in range(1, len(parts) + 1):
                stem = folder.joinpath(*parts[:depth])
                found = {f"{stem}.py", f"{stem}/__init__.py"} & self._files
                yield from filter(self._history.belongs_to_tests, found)

    @cached_property
    def _own_modules(self) -> set[str]:
        """The modules that no index is asked for: the standard library's, the subject's and the tests' own."""
        tests = (PurePosixPath(name) for name in self._files if self._history.belongs_to_tests(name))
        helpers = {path.stem for path in tests if str(path.parent / "__init__.py") not in self._files}
        tops = {PurePosixPath(name).parts[0].removesuffix(".py") for name in self._files if name.endswith(".py")}
        folders = {
            path.parent.name
            for path in map(PurePosixPath, self._files)
            if path.name == "__init__.py" and str(path.parent.parent / path.name) not in self._files
        }
        return {*stdlib_module_names, *self._history.packages, *helpers, *tops, *folders, "pytest", "_pytest"}

    @cached_property
    def _declared(self) -> set[str]:
        """The words of the project's packaging files that stand where a requirement's name would."""
        texts = (self._history.read(self._commit, name) for name in self._files if _PACKAGING_FILE.fullmatch(name))
        text = b"\n".join(texts).decode(errors="replace")
        return set(map(canonicalize_name, re.findall(r"""(?m)(?:^\s*|["'])([A-Za-z][\w.-]*)""", text)))
