"""Read a project's pytest settings, and say which packages they need."""

import configparser
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from harness.errors import InputError
from harness.files import parse_toml, read_text

# In the order in which pytest looks for them.
SETTINGS_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
# Each plugin, with the options and keys that give it away.
_PLUGINS = {
    "pytest-asyncio": r"--asyncio-|^asyncio_",
    "pytest-benchmark": r"--benchmark-",
    "pytest-cov": r"--cov\b|--no-cov\b",
    "pytest-django": r"--ds\b|--reuse-db|^DJANGO_SETTINGS_MODULE",
    "pytest-doctestplus": r"--doctest-(?:plus|rst)|^doctest_plus",
    "pytest-env": r"^env =",
    "pytest-forked": r"--forked",
    "pytest-html": r"--html\b",
    "pytest-instafail": r"--instafail",
    "pytest-mock": r"^mock_",
    "pytest-randomly": r"--randomly-",
    "pytest-rerunfailures": r"--reruns|^reruns",
    "pytest-socket": r"--disable-socket",
    "pytest-timeout": r"--timeout\b|^timeout(?:_\w+)? =",
    "pytest-xdist": r"\s-n ?(?:\d|auto|logical)|--numprocesses|--dist\b",
}


def read_settings(files: Mapping[str, Path], test_file: str) -> tuple[str, dict[str, str]]:
    """Return the name of the file whose settings pytest uses for a test, and those settings; "" if there is none."""
    for folder in PurePosixPath(test_file).parents:
        for name in (str(folder / each) for each in SETTINGS_FILES):
            if name in files and (settings := _settings_in(files[name])) is not None:
                return name, settings
    return "", {}


def pytest_requirements(files: Mapping[str, Path], test_file: str) -> list[str]:
    """Return a requirement for a pytest that understands the test's settings, and one for each plugin they use.

    An older pytest would ignore the settings, and might then pass a test that should fail.
    """
    name, settings = read_settings(files, test_file)
    text = "\n".join(f"{key} = {value}" for key, value in settings.items())
    floors = {
        "3.5": True,  # the first with --rootdir
        "6": name.endswith(".toml") or re.search(r"--import-mode|--strict-config|^required_plugins", text, re.M),
        "7": "pythonpath" in settings,
        "7.2": name.endswith(".pytest.ini"),
        "9": name.endswith(".toml") and "ini_options" not in read_text(files[name]),
    }
    wanted = [floor for floor, needed in floors.items() if needed]
    wanted += re.findall(r"^\d+(?:\.\d+)*", settings.get("minversion", ""))
    plugins = [plugin for plugin, sign in _PLUGINS.items() if re.search(sign, text, re.MULTILINE)]
    required = re.findall(r"(?<!\S)[A-Za-z][\w.-]*\w", settings.get("required_plugins", ""))
    floor = max(wanted, key=lambda version: [int(part) for part in version.split(".")])
    return [f"pytest>={floor}", *dict.fromkeys((*plugins, *required))]


def _settings_in(path: Path) -> dict[str, str] | None:
    try:
        if path.suffix == ".toml":
            document = parse_toml(read_text(path))
            table = document.get("tool", {}).get("pytest") if path.stem == "pyproject" else document.get("pytest", {})
            return None if table is None else _as_text(table.get("ini_options", table).items())
        parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
        parser.optionxform = str  # type: ignore[assignment, method-assign]
        parser.read_string(read_text(path), str(path))
    except (ValueError, configparser.Error, AttributeError) as error:
        raise InputError(f"{path}: its pytest settings cannot be read: {error}") from None
    section = "tool:pytest" if path.suffix == ".cfg" else "pytest"
    if parser.has_section(section):
        return _as_text(parser.items(section))
    return {} if path.name.endswith("pytest.ini") else None


def _as_text(settings: Iterable[tuple[str, object]]) -> dict[str, str]:
    return {key: " ".join(map(str, value)) if isinstance(value, list) else str(value) for key, value in settings}
