"""Reads conda's and pixi's records of an environment.

Those are pixi.lock, conda-lock.yml, and the output of `conda list` (plain, `--export`, `--explicit` or `--json`) and
`conda env export`.
"""

import json
import re
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from harness.errors import InputError
from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.requirements import read_requirements
from harness.lockfiles.source import Source

_LOCK = re.compile(r"(?m)^(?:environments|package):")
_ENVIRONMENT = re.compile(r"(?m)^dependencies:")
_JSON = re.compile(r"\A\s*+\[\s*+\{")
_LIST = re.compile(
    r"(?m)^[ \t]*+(?:@EXPLICIT|# packages in environment at |List of packages in environment"
    r"|[\w.-]++=[\w.+!]++=[\w.+]++[ \t]*+$)"
)
_PYTHON = re.compile(r"""(?m)(?:^[ \t-]*+python(?:=|[ \t]++)|/python-|"dist_name": "python-)(3\.\d++)\.""")
_SYSTEMS = {"linux": "linux", "darwin": "osx", "win32": "win"}


class _Package(Struct, frozen=True):
    name: str
    version: str
    from_conda: bool = True
    location: str = ""  # a folder or an address, for one that is no published release


def is_conda(text: str) -> bool:
    return any(kind.search(text) for kind in (_LOCK, _ENVIRONMENT, _JSON, _LIST))


def conda_python(text: str) -> str | None:
    """Return the minor version of the environment's Python, if it has just one."""
    found = set(_PYTHON.findall(text))
    return found.pop() if len(found) == 1 else None


def read_conda(source: Source, text: str, target: Wanted) -> Contents:
    from_pip = Contents(frozenset())
    if _JSON.match(text):
        packages = [_listed(each["name"], each["version"], each.get("channel", "")) for each in json.loads(text)]
    elif _LOCK.search(text):
        packages = list(_locked(text, target))
    elif _ENVIRONMENT.search(text):
        specs, pip_lines = _exported(text)
        packages, from_pip = list(map(_from_line, specs)), read_requirements(source, "\n".join(pip_lines), target)
    else:
        packages = list(_from_list(source, text))

    pins, conda, folders = dict[str, Locked](), set[str](), dict(from_pip.folders)
    for package in sorted(packages, key=lambda each: not each.from_conda):  # pip installs over conda
        name: str = canonicalize_name(package.name)
        name = _renamed().get(name, name) if package.from_conda else name
        if package.location and "://" not in package.location:
            folders[name] = (source.folder / package.location).resolve()
        elif (version := _pep440(package.version)) or package.location:
            pins[name] = Locked(name, version, package.location)
            (conda.add if package.from_conda else conda.discard)(name)
    replaced = {*folders, *(pin.name for pin in from_pip.pins)}
    return Contents(
        frozenset(pin for name, pin in pins.items() if name not in replaced) | from_pip.pins,
        tuple(dict.fromkeys((*from_pip.projects, *folders.values()))),
        folders=folders,
        conda=frozenset(conda - replaced),
    )


def _from_list(source: Source, text: str) -> Iterator[_Package]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith(("#", "@", "List of packages", "Name ", "─", "--")):
            try:
                yield _from_line(line)
            except ValueError as error:
                raise InputError(f"{source}:{number}: {error}") from None


def _from_line(line: str) -> _Package:
    """Read a package's URL, its `name=version=build`, or its row of a table."""
    if "://" in line and " " not in line:
        name, version, _ = ["", "", *line.partition("#")[0].rpartition("/")[2].rsplit("-", 2)][-3:]
        origin: list[str] = []
    else:
        name, version, *origin = [*re.split(r"==?|\s+", line.rpartition("::")[2]), ""]
    if not re.fullmatch(r"[\w.-]+", name) or not re.fullmatch(r"[\w.+!-]+", version):
        raise ValueError(f'"{line[:80]}" is not pinned to one version; give what `conda list --export` writes')
    return _listed(name, version, " ".join(origin))


def _listed(name: str, version: str, origin: str) -> _Package:
    """Return a listed package. `origin` is its build and channel, by which conda marks what pip installed."""
    if "<develop>" in origin or "dev_0" in origin.split():
        return _Package(name, version, False, "develop://")
    return _Package(name, version, not {"pypi", "pypi_0", "<pip>"} & set(origin.split()))


def _exported(text: str) -> tuple[list[str], list[str]]:
    """Return conda's and pip's requirements in an environment.yml."""
    import yaml

    try:
        listed = yaml.load(text, yaml.BaseLoader)["dependencies"]
    except yaml.YAMLError as error:
        raise ValueError(f"not valid YAML: {' '.join(str(error).split())}") from None
    specs = [each for each in listed if isinstance(each, str) and each != "pip"]
    # To conda, `numpy=1.26` is any 1.26.x. It is a pin only in an export, which ends with the environment's prefix.
    loose = [each for each in specs if not re.search(r"==|=.*=|=\d+\.\d+\.\d", each)]
    if loose and not re.search(r"(?m)^prefix:", text):
        raise ValueError(f'"{loose[0][:80]}" is not pinned to one version; give what `conda env export` writes')
    return specs, next((each["pip"] for each in listed if isinstance(each, dict) and "pip" in each), [])


def _locked(text: str, target: Wanted) -> Iterator[_Package]:
    """Yield the packages of a pixi.lock or conda-lock.yml. `--group` names one of pixi's environments."""
    import rattler
    from rattler.exceptions import ParseCondaLockError

    with tempfile.TemporaryDirectory() as folder:  # rattler reads only files, and the text may come from git
        (path := Path(folder, "lock.yml")).write_text(text, "utf-8")
        try:
            environments = dict(rattler.LockFile.from_path(path).environments())
        except ParseCondaLockError as error:
            raise ValueError(str(error)) from None
    wanted = [each for name, each in environments.items() if canonicalize_name(name) in (target.groups or {"default"})]
    if len(wanted) != 1:
        raise ValueError(f"choose one of its environments with --group: {', '.join(sorted(environments))}")
    by_subdir = {str(platform.subdir): packages for platform, packages in wanted[0].packages_by_platform().items()}
    for package in by_subdir[_subdir(sorted(by_subdir), target.markers)]:
        location = package.location.removeprefix("direct+")
        if isinstance(package, rattler.CondaLockedBinaryPackage):
            purls = json.loads(package.repo_data_record().to_json()).get("purls")
            names = [package.name] if purls is None else re.findall(r"pkg:pypi/([\w.-]+)", " ".join(purls))
            yield from (_Package(name, str(package.version)) for name in names)
        elif isinstance(package, rattler.PypiLockedPackage):
            published = location == package.location and location.startswith(("https://", "http://"))
            yield _Package(package.name, package.version, False, "" if published else location)
        else:  # built by pixi from source
            yield _Package(package.name, "", False, location)


def _subdir(locked: list[str], markers: Mapping[str, str]) -> str:
    """Choose the target's platform among a lock's, or else another of the same operating system."""
    system = _SYSTEMS[markers["sys_platform"]]
    own = f"{system}-{markers['platform_machine'].lower().replace('x86_64', '64').replace('amd64', '64')}"
    fitting = [each for each in locked if each == own] or [
        each for each in locked if each.startswith((system, "noarch"))
    ]
    if not fitting:
        raise ValueError(f"it is locked for {', '.join(locked)}, and not for {own}; choose with --platform")
    return fitting[0]


def _pep440(version: str) -> str:
    """Return the version as Python spells it; empty for one such as `1.1.1w`, which no Python package has."""
    try:
        return str(Version(version))
    except InvalidVersion:
        return ""


@cache
def _renamed() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("conda_names.toml").read_text("utf-8"))
