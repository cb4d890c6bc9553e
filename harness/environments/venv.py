"""An environment: unpacked wheels hardlinked into a venv."""

import configparser
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.environments.cache import FOLDER_SIZE
from harness.environments.target import Interpreter

_INSIDE = Path(__file__).parent.parent / "platforms" / "inside"
OWN_MODULES = {f"_repro_{name}.py": _INSIDE / f"{name}.py" for name in ("note_compiled", "launch", "report_tests")}
"""The harness's modules that every environment gets, by their names there."""


class Environment(msgspec.Struct, frozen=True):
    root: Path
    python: Interpreter
    wheels: tuple[Path, ...] = ()  # the store's folders that it is linked from
    in_place: tuple[str, ...] = ()  # for the caller's own environment, which cannot be moved: its import path

    @property
    def site_packages(self) -> Path:
        return self.python.site_packages(self.root)

    @property
    def scripts(self) -> Path:
        return self.python.scripts(self.root)

    @property
    def executable(self) -> Path:
        return self.python.in_venv(self.root)


def create_posix_venv(python: Interpreter, root: Path) -> None:
    """All that `python -m venv --without-pip` makes that matters, without starting a process."""
    python.scripts(root).mkdir()
    for name in ("python", "python3", f"python{python.minor}"):
        (python.scripts(root) / name).symlink_to(python.executable)
    (root / "lib64").symlink_to("lib")
    home = Path(python.executable).parent
    (root / "pyvenv.cfg").write_text(
        f"home = {home}\ninclude-system-site-packages = false\nversion = {python.version}\n", "utf-8"
    )


def fill(root: Path, python: Interpreter, wheels: Sequence[Path], *, copy: bool) -> int:
    """Install the wheels, and return about how many bytes that took besides links.

    `copy` is for platforms on which a script could write through a link to the store.
    """
    site, bytecode = python.site_packages(root), f".cpython-{python.minor.replace('.', '')}.pyc"
    site.mkdir(parents=True, exist_ok=True)
    size = 0
    for wheel in wheels:
        size += _link(str(wheel / "site"), str(site), bytecode, copy)
        if (wheel / "data").is_dir():
            size += _link(str(wheel / "data"), str(root), bytecode, copy)
        size += _write_scripts(wheel, python.scripts(root), python)
    for name, source in OWN_MODULES.items():
        shutil.copyfile(source, site / name)
    (site / "_repro_note_compiled.pth").write_text("import _repro_note_compiled\n")
    return size


def _link(source: str, into: str, bytecode: str, copy: bool) -> int:
    """Where two wheels have the same file, the first keeps it."""
    size, in_pycache = 0, source.endswith("__pycache__")
    with suppress(FileExistsError):
        os.mkdir(into)
        size += FOLDER_SIZE
    with os.scandir(source) as entries:
        for entry in entries:
            target = f"{into}{os.sep}{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                size += _link(entry.path, target, bytecode, copy)
            elif not in_pycache or entry.name.endswith(bytecode):
                size += link_file(entry.path, target, copy)
    return size


def link_file(source: str, target: str, copy: bool) -> int:
    """Returns the bytes that were copied."""
    try:
        if not copy:
            os.link(source, target)
            return 0
    except FileExistsError:
        return 0
    except OSError:  # a file system without hardlinks, or a file with too many
        pass
    if os.path.lexists(target):
        return 0
    shutil.copy2(source, target)  # keeps the time, by which bytecode is matched to its source
    return os.path.getsize(target)


def _write_scripts(wheel: Path, folder: Path, python: Interpreter) -> int:
    """They find Python on PATH, where the environment comes first, so they work wherever it is mounted."""
    from installer.scripts import Script

    windows = python.target.os == "windows"
    scripts = {}
    for path in (wheel / "scripts").glob("*"):
        if path.is_file():
            scripts[path.name] = re.sub(rb"\A#!pythonw?\b.*", b"#!/usr/bin/env python", path.read_bytes())
    for path in (wheel / "site").glob("*.dist-info/entry_points.txt"):
        entry_points = configparser.RawConfigParser(delimiters=("=",), strict=False, allow_no_value=True)
        entry_points.optionxform = str  # type: ignore[assignment, method-assign]
        entry_points.read_string(re.sub(r"(?m)^\s+", "", path.read_text("utf-8", "replace")))
        for name, value in entry_points.items("console_scripts") if "console_scripts" in entry_points else ():
            if match := re.match(r"([\w.]+)\s*:\s*([\w.]+)", value or ""):
                script = Script(Path(name).name, match[1], match[2], "console")
                if windows:
                    filename, data = script.generate("python.exe", "win-amd64")
                    data = data.replace(b"#!python.exe", rb"#!<launcher_dir>\python.exe")
                else:
                    filename, data = script.generate("python", "posix")
                    data = data.replace(b"#!python", b"#!/usr/bin/env python", 1)
                scripts[filename] = data
    for name, data in scripts.items():
        if not os.path.lexists(folder / name):
            (folder / name).write_bytes(data)
            (folder / name).chmod(0o755)
    return sum(map(len, scripts.values()))
