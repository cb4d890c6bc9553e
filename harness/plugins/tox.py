"""Gives tox an environment `repro-<id>` for each of the project's repros."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tox.config.loader.memory import MemoryLoader
from tox.config.sets import ConfigSet, EnvConfigSet
from tox.config.types import Command
from tox.execute import Outcome
from tox.execute.api import Execute
from tox.execute.local_sub_process import LocalSubProcessExecutor
from tox.plugin import impl
from tox.report import HandledError
from tox.session.state import State
from tox.tox_env.api import ToxEnv
from tox.tox_env.errors import Skip
from tox.tox_env.installer import Installer
from tox.tox_env.package import Package
from tox.tox_env.register import ToxEnvRegister
from tox.tox_env.runner import RunToxEnv

from harness.errors import InputError, nearest, printable
from harness.spec.project import Project, repro_files
from harness.spec.repro import load_repro

PREFIX = "repro-"
_names: list[str] = []  # tox asks for them before it says where the project is, but reads them only afterwards


class _NoInstaller(Installer):  # type: ignore[type-arg]
    def _register_config(self) -> None:
        pass

    def installed(self) -> list[str]:
        return []

    def install(self, arguments: Any, section: str, of_type: str) -> None:
        pass


class _Runner(RunToxEnv):
    """A tox environment with no venv, since the harness builds its own. So `py39` in an id asks for no interpreter."""

    _external_pkg_tox_env_type = _package_tox_env_type = ""

    @staticmethod
    def id() -> str:
        return "repro"

    @property
    def installer(self) -> _NoInstaller:
        return _NoInstaller(self)

    @property
    def executor(self) -> Execute:
        return LocalSubProcessExecutor(self.options.is_colored)

    @property
    def runs_on_platform(self) -> str:
        return sys.platform

    def _build_packages(self) -> list[Package]:
        return []


@impl
def tox_register_tox_env(register: ToxEnvRegister) -> None:
    register.add_run_env(_Runner)


@impl
def tox_extend_envs() -> Iterable[str]:
    return _names


@impl
def tox_add_core_config(core_conf: ConfigSet, state: State) -> None:
    root = core_conf["tox_root"]
    try:
        paths = {id: path for id, path in repro_files(Project(root).repros_dir).items() if id.isprintable()}
    except InputError as error:
        raise HandledError(printable(str(error))) from None
    _names[:] = [PREFIX + each for each in paths]
    for name, (each, path) in zip(_names, paths.items(), strict=True):
        # -P, because the project may have a package of its own that is called `harness`.
        run = [sys.executable, "-P", "-m", "harness", "run", each]
        run += ["--skipped-file", str(_skipped_file(core_conf, name)), *(state.conf.pos_args(root) or ())]
        state.conf.memory_seed_loaders[name].append(
            MemoryLoader(
                runner=_Runner.id(),
                base=[],  # nothing of the project's [testenv]
                description=printable(_title(path)),
                skip_install=True,
                commands=[Command(run)],
                allowlist_externals=["*"],
                pass_env=["*"],  # index settings among them; the harness keeps them all from the script
            )
        )


@impl
def tox_add_env_config(env_conf: EnvConfigSet, state: State) -> None:
    """Refuse an unknown repro. Under a name made of known parts, tox would run its default environment and pass."""
    name = env_conf.name
    if _names and name.startswith(PREFIX) and name not in set(state.conf):
        raise HandledError(f'unknown repro "{name}"{nearest(name, _names) or "; `tox list` shows them all"}')


@impl
def tox_before_run_commands(tox_env: ToxEnv) -> None:
    if isinstance(tox_env, _Runner):
        _skipped_file(tox_env.core, tox_env.name).unlink(missing_ok=True)


@impl
def tox_after_run_commands(tox_env: ToxEnv, exit_code: int, outcomes: list[Outcome]) -> None:
    if isinstance(tox_env, _Runner) and (skipped := _skipped_file(tox_env.core, tox_env.name)).exists():
        raise Skip(printable(skipped.read_text("utf-8")))


def _skipped_file(core: ConfigSet, name: str) -> Path:
    return Path(core["work_dir"], name, "skipped")


def _title(path: Path) -> str:
    """Return a repro's title, or why it cannot be loaded, which must not stop the project's other environments."""
    try:
        return load_repro(path).title
    except InputError as error:
        return str(error)
