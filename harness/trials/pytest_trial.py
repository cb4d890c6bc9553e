"""Make the trial that runs a project's pytest tests against an environment's release of the subject."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from harness.environments.venv import OWN_MODULES, Environment
from harness.platforms.base import Limits, Observation, Trial
from harness.spec.pytest_files import NOT_LIBRARY, copy_holding, import_names_like, without_copies
from harness.spec.pytest_settings import read_settings

_NOT_CODE = (".dist-info", ".data", "..", "__pycache__", ".pth")
_NO_SETTINGS = Path(__file__).with_name("no_settings.ini")


def pytest_trial(
    environment: Environment,
    subject: str,
    files: Mapping[str, Path],
    tests: Sequence[str],
    env: Mapping[str, str] | None = None,
    limits: Limits | None = None,
) -> Trial:
    """Return a trial that runs these tests among `files`, less any copy of the subject that is there.

    Tests that lie inside the subject's package are laid over a copy of the installed package, so that they can
    import their neighbours and still meet the environment's release.
    """
    test_files = list(dict.fromkeys(test.partition("::")[0] for test in tests))
    installed = _installed_entries(environment, subject)
    packages, env = _import_names(installed, subject), dict(env or {})
    staged = without_copies(files, packages, test_files)
    copies = (copy_holding(name, files, packages) for name in test_files)
    if copy := next((PurePosixPath(each) for each in copies if each and each not in test_files), None):
        staged = {str(copy.parent / name): path for name, path in _files_under(installed)} | staged
        if copy.parent.name:
            separator = ";" if environment.python.target.os == "windows" else ":"
            env["PYTHONPATH"] = separator.join(filter(None, (str(copy.parent), env.get("PYTHONPATH"))))
    if not read_settings(staged, test_files[0])[0]:
        staged["pytest.ini"] = _NO_SETTINGS
    if environment.in_place:  # the caller's own environment lacks the plugin
        staged |= OWN_MODULES
    argv = ("python", "-m", "pytest", "--rootdir=.", *test_files)
    return Trial(
        environment, argv, None, staged, env, limits or Limits(), report_tests=True, only_tests=frozenset(tests)
    )


def imported_copy(trial: Trial, seen: Observation, subject: str) -> str | None:
    """Return the file from which the tests imported something else in the subject's place, if they did."""
    entries = _installed_entries(trial.environment, subject)
    packages, installed = _import_names(entries, subject), {*entries, *(each / "__init__.py" for each in entries)}
    for name in seen.pytest.local_imports if seen.pytest else ():
        module = PurePosixPath(name.removesuffix("/__init__.py")).name.partition(".")[0]
        if module.lower() in packages and trial.files.get(name) not in installed:
            return name
    return None


def _installed_entries(environment: Environment, subject: str) -> list[Path]:
    """Return the files and folders that the subject put at the top of the import path."""
    from importlib import metadata  # slow to import

    folders = [*environment.in_place, *(str(wheel / "site") for wheel in environment.wheels)]
    found = next(iter(metadata.distributions(name=subject, path=folders)), None)
    if not found:
        return []
    if not environment.in_place:  # a wheel's folder in the store holds nothing else
        return [each for each in Path(str(found.locate_file(""))).iterdir() if not each.name.endswith(_NOT_CODE)]
    names = {path.parts[0] for path in found.files or ()} | import_names_like(subject)  # an editable one lists none
    places = ((Path(folder, name) for folder in folders) for name in names if not name.endswith(_NOT_CODE))
    return [path for each in places if (path := next(filter(Path.exists, each), None))]


def _import_names(entries: Sequence[Path], subject: str) -> set[str]:
    names = {each.name.partition(".")[0].lower() for each in entries}
    return {each for each in names if each and not NOT_LIBRARY.fullmatch(each)} | import_names_like(subject)


def _files_under(entries: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """Yield the installed files, each with its path from the top of the import path, less the release's own tests."""
    for entry in entries:
        if entry.is_file():
            yield entry.name, entry
        for parent, folders, names in os.walk(entry):
            folders[:] = [each for each in folders if each not in ("tests", "_tests")]
            paths = (Path(parent, name) for name in names)
            yield from ((path.relative_to(entry.parent).as_posix(), path) for path in paths)
