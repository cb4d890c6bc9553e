"""`matrix.yaml`: platforms, suites, and what is known about packages' old releases. See `docs/matrix.md`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import field

from harness import files
from harness.errors import InputError, nearest
from harness.spec import values
from harness.spec.header import NamedRequirement
from harness.spec.reading import KeyPath, Misread, Table, lookalike, read
from harness.spec.selection import selection
from harness.spec.values import AsOf, PackageName, PythonVersion, Range, VersionText

MAX_BYTES = 2**20
MAX_VALUES, MAX_DEPTH = 100_000, 20
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Selection = Annotated[str, values.cleaned(selection)]
Python = Annotated[
    str, values.cleaned(lambda text: text if text in ("auto", "supported") else values.python_version(text))
]


class PlatformSpec(Table, frozen=True):
    os: Literal["linux", "windows", "macos"] = "linux"
    image: str | None = None
    build: str | None = None
    accelerator: Literal["cuda"] | None = None
    labels: tuple[str, ...] = ()
    runner: tuple[str, ...] = ()


class Suite(Table, frozen=True):
    """One part of a suite: the repros to run, and the choices to run them with."""

    repros: tuple[str, ...] = ()
    subjects: tuple[PackageName, ...] = ()
    releases: tuple[Selection, ...] = ()
    python: tuple[Python, ...] = ()
    platforms: tuple[str, ...] = ()
    as_of: tuple[AsOf, ...] = ()
    with_: dict[PackageName, tuple[Selection, ...]] = field(default_factory=dict, name="with")
    folders: tuple[str, ...] = ()  # patterns for the folder that a repro's file lies in
    cover: Literal["all", "pairs"] | None = None  # "pairs" keeps only enough cells for every two choices to meet


class Amendment(Table, frozen=True):
    """A correction to what some releases of a package declare."""

    reason: str
    releases: Range = ""
    extra: PackageName | None = None
    add: tuple[NamedRequirement, ...] = ()
    drop: tuple[PackageName, ...] = ()
    python: Range = ""


class Hold(Table, frozen=True):
    """The few versions to which a heavy package is kept, where it is not the one that is varied."""

    versions: tuple[VersionText, ...]
    reason: str


class Package(Table, frozen=True):
    amend: tuple[Amendment, ...] = ()
    hold: Hold | None = None
    index: str | None = None


class Matrix(Table, frozen=True):
    python: tuple[PythonVersion, ...] = ()
    platforms: dict[str, PlatformSpec] = field(default_factory=dict)
    suites: dict[str, tuple[Suite, ...]] = field(default_factory=dict)
    packages: dict[PackageName, Package] = field(default_factory=dict)

    def over(self, base: "Matrix") -> "Matrix":
        """Return this matrix, with the platforms and the knowledge of `base` beneath its own."""
        packages = dict(base.packages)
        for name, own in self.packages.items():
            known = packages.get(name, Package())
            packages[name] = Package((*known.amend, *own.amend), own.hold or known.hold, own.index or known.index)
        return msgspec.structs.replace(self, platforms=base.platforms | self.platforms, packages=packages)

    def platform(self, name: str) -> PlatformSpec:
        if name not in self.platforms:
            advice = nearest(name, self.platforms) or f"; there are {', '.join(self.platforms)}"
            raise InputError(f'unknown platform "{name}"{advice}')
        return self.platforms[name]

    def labels(self, platform: str) -> frozenset[str]:
        """Return the names by which `needs` and `affected` can call a platform."""
        spec = self.platforms.get(platform)
        return frozenset(filter(None, (platform, spec.os, spec.accelerator, *spec.labels) if spec else (platform,)))


BUILT_IN = Matrix(
    platforms={"linux": PlatformSpec("linux"), "windows": PlatformSpec("windows"), "macos": PlatformSpec("macos")}
)


def load_matrix(path: Path) -> Matrix:
    lines: dict[KeyPath, int] = {}
    text = files.read_text(path, MAX_BYTES)
    try:
        _check_size(text, path)
        root = yaml.compose(text, _LOADER)  # not loaded: every scalar stays text, so that `3.10` is not the number 3.1
        return read(_as_data(root, (), lines) if root else {}, Matrix)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", error)
        line = mark.line + 1 if mark else 1
        advice = (
            lookalike(text, line) or 'indent with spaces, and put a value that starts with ">", "*" or "!" in quotes'
        )
        raise InputError(f"{path}:{line}: not valid YAML: {problem}; {advice}") from None
    except Misread as error:
        known = next(error.path[:n] for n in range(len(error.path), -1, -1) if error.path[:n] in lines)
        raise InputError(f"{path}:{lines[known]}: {error}") from None


def _check_size(text: str, path: Path) -> None:
    """Refuse a file that nests too deeply for the parser's stack, or that its aliases make too large."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value)
            size += len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
        if len(opened) > MAX_DEPTH or size > 2 * MAX_BYTES:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(f"{path}:{line}: the file nests without end, or its aliases repeat too much")


def _as_data(node: yaml.Node, path: KeyPath, lines: dict[KeyPath, int]) -> Any:
    """Return a node as lists, dicts and text, and add the line of each value to `lines`."""
    lines.setdefault(path, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(path) > MAX_DEPTH:
        raise Misread((), f"the file has more than {MAX_VALUES} values, or nests without end")
    if isinstance(node, yaml.SequenceNode):
        return [_as_data(item, (*path, at), lines) for at, item in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        return node.value
    mapping: dict[str, Any] = {}
    for key, item in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise Misread(path, "a key must be one piece of text")
        name = str(key.value)
        lines[(*path, name)] = key.start_mark.line + 1
        if name in mapping:
            raise Misread((*path, name), f'the key "{name}" stands twice')
        mapping[name] = _as_data(item, (*path, name), lines)
    return mapping
