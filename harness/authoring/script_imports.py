"""Sort a script's imports into the user's own modules, their project, and packages of the index."""

from pathlib import Path

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.authoring.packages import imported_modules, requirements_for
from harness.files import read_text
from harness.spec.pytest_folder import declared, is_repository_of


class Imports(msgspec.Struct):
    """Where each thing that a script imports comes from."""

    own: dict[str, Path] = {}
    """Modules and packages to copy, by the name that each has beside the script."""
    project: Path | None = None
    """The folder to install, if the script imports the user's project."""
    project_name: str | None = None
    requires_python: str = ""
    """That of the project around the script, if any of its code is used."""
    provided: dict[str, str] = {}
    """That project's requirements, by name."""
    foreign: list[str] = []


def follow_imports(code: str, folder: Path, subject: str | None) -> Imports:
    """Follow the imports of a script in this folder, and those of the modules beside it that it uses."""
    root = _project_around(folder.resolve())
    project = declared(root) if root else None
    is_subject = bool(root and subject and is_repository_of(root, subject))
    is_installable = project and project.installable and not is_subject
    found, imported = Imports(), imported_modules(code)
    for module in imported:
        top = module.partition(".")[0]
        beside = _module_in(folder, top)
        in_source, in_root = (_module_in(root / "src", top), _module_in(root, top)) if root else (None, None)
        is_the_project = (in_source or in_root) and (
            (project and canonicalize_name(top) == project.name) or (in_source and not beside)
        )
        if subject and (subject in requirements_for([module]) or (is_the_project and is_subject)):
            found.foreign.append(module)  # a checkout of the subject must not stand in for each cell's release
        elif is_installable and (is_the_project or (in_root and in_root.is_dir() and not beside)):
            found.project, found.project_name = root, project.name if project else None
        elif not (own := beside or in_root or in_source):
            found.foreign.append(module)
        elif own.name not in found.own:
            found.own[own.name] = own
            for path in sorted(own.rglob("*.py")) if own.is_dir() else [own]:
                imported += imported_modules(read_text(path))
    if project and not is_subject and (found.project or found.own):
        found.requires_python = project.requires_python
        found.provided = {Requirement(each).name: each for each in project.dependencies}
    return found


def _module_in(folder: Path, name: str) -> Path | None:
    if (folder / f"{name}.py").is_file():
        return folder / f"{name}.py"
    return folder / name if (folder / name / "__init__.py").is_file() else None


def _project_around(folder: Path) -> Path | None:
    for each in (folder, *folder.parents):
        if (each / "pyproject.toml").is_file() or (each / "setup.py").is_file():
            return each
        if (each / ".git").exists():
            break
    return None
