"""An OS image. It holds only the OS: the Python and the environment are mounted from the cache."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from docker.types import DeviceRequest

from harness.environments.cache import Cache
from harness.environments.target import Interpreter, Target
from harness.errors import HarnessError, Unavailable
from harness.platforms import windows
from harness.platforms.base import Limits, Observation, Trial
from harness.platforms.container import attach_terminal, run_to_end, watch_container
from harness.platforms.disk import DiskWatch
from harness.platforms.engine import Engine
from harness.platforms.gpus import Gpu
from harness.platforms.guest import GuestPythons
from harness.platforms.layout import POSIX, POSIX_PATH
from harness.platforms.stage import Stage

_NOBODY = 65534
_ONE_PIPE = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")  # keeps output and errors in their order, as on the host


class Image:
    """The platform that runs each trial in a new container of one image."""

    isolated = True
    constraints: tuple[str, ...] = ()

    def __init__(self, cache: Cache, engine: Engine, image: Mapping[str, Any]) -> None:
        """Take `image` as the engine describes it."""
        self._cache, self._engine, self._id = cache, engine, str(image["Id"])
        self._windows = image["Os"] == "windows"
        arch = {"amd64": "x86_64", "arm64": "aarch64"}.get(image["Architecture"], image["Architecture"])
        target = Target(image["Os"], arch, "" if self._windows else self._libc())
        self._pythons = GuestPythons(cache, target, self._execute)
        self.fingerprint: Mapping[str, str] = {"os": target.os, "arch": arch, "image": self._id}

    def python(self, version: str) -> Interpreter:
        return self._pythons.get(version)

    def create_venv(self, python: Interpreter, root: Path) -> None:
        self._pythons.create_venv(python, root)

    def run(self, trial: Trial, gpus: Sequence[Gpu] = ()) -> Observation:
        at, cores = self._pythons.layout, self._engine.info["NCPU"]
        if trial.limits.cpus > cores:
            raise Unavailable(f"it needs {trial.limits.cpus} CPUs, and the container engine has {cores}")
        if self._windows and trial.limits.address_space:
            raise Unavailable("a Windows container cannot limit the address space; the platform windows can")
        with self._cache.scratch() as scratch:
            stage = Stage(scratch, trial, mounts_data=not self._windows)  # Windows cannot mount within a mount
            disk = DiskWatch(stage)
            if self._windows:
                command = stage.command(at.venv / "Scripts/python.exe", at.inside / "launch.py")
                variables = windows.variables(stage, at.python, at.venv, at.home, at.tmp, at.report, r"C:\Windows")
            else:
                command = [*_ONE_PIPE, *stage.command(at.venv / "bin/python3", at.inside / "launch.py")]
                variables = stage.variables(at.venv, at.home, at.tmp, at.report, f"{at.venv}/bin:{POSIX_PATH}")
            uuids = ",".join(gpu.uuid for gpu in gpus)
            variables |= {"NVIDIA_VISIBLE_DEVICES": uuids or "void"}  # CUDA images ask for all
            variables |= {"CUDA_VISIBLE_DEVICES": uuids} if gpus else {}
            with (
                self._user(stage) as user,
                self._engine.container(
                    self._id,
                    command,
                    at.readable(stage) | ({} if self._windows else at.data(stage)),
                    at.writable(stage),
                    host_config(self._engine.info, trial.limits, gpus),
                    user=user,
                    hostname="repro",
                    working_dir=str(at.work),
                    environment=variables,
                    tty=trial.interactive,
                    stdin_open=trial.interactive,
                ) as container,
            ):
                watched = (attach_terminal if trial.interactive else watch_container)(self._engine, container, stage)
            disk.finish(watched.output)
            seen = stage.observe(watched, {})
            return windows.with_signal(seen) if self._windows else seen

    @contextmanager
    def _user(self, stage: Stage) -> Iterator[str]:
        """Yield the container's user: the caller, so that what a trial writes can be removed, but never root."""
        if self._windows or self._engine.rootless or self._caller() != "0:0":
            yield self._caller()
            return
        folders = POSIX.writable(stage).values()
        _give(folders, _NOBODY)
        try:
            yield f"{_NOBODY}:{_NOBODY}"
        finally:
            _give([stage.work], 0)

    def _caller(self) -> str:
        """Return the caller as a container knows them. A rootless engine calls them root."""
        if sys.platform == "win32":
            return "ContainerUser"
        else:  # noqa: RET505 - for mypy
            return "0:0" if self._engine.rootless else f"{os.getuid()}:{os.getgid()}"

    def _execute(self, command: Sequence[str], mounts: Mapping[PurePath, Path]) -> str:
        host = host_config(self._engine.info, Limits(), ())
        with self._engine.container(self._id, command, {}, mounts, host, user=self._caller()) as container:
            status, output = run_to_end(self._engine, container, self._cache.cancel)
        if status:
            raise HarnessError(f"{command[0]} failed in the image with status {status}: {output.strip()[-500:]}")
        return output

    def _libc(self) -> str:
        name = f"images/{self._id.rpartition(':')[2]}.json"
        if not (said := self._cache.load(name, str)):
            said = self._execute(["/bin/sh", "-c", "getconf GNU_LIBC_VERSION; :"], {})
            self._cache.save(name, said)
        if not (libc := re.search(r"glibc \d+\.\d+", said)):
            raise Unavailable("its image has no glibc, which the fetched Pythons need; use one of Debian or Ubuntu")
        return libc[0]


def host_config(info: Mapping[str, Any], limits: Limits, gpus: Sequence[Gpu]) -> dict[str, Any]:
    """Return a container's settings. Its limits lie above the trial's, so that the watcher can say why it stopped."""
    config: dict[str, Any] = {}
    memory = limits.memory * 5 // 4 + 2**26
    if info["OSType"] == "windows":
        return {"mem_limit": memory}
    if info.get("MemoryLimit"):
        config |= {"mem_limit": memory, **({"memswap_limit": memory} if info.get("SwapLimit") else {})}
    if info.get("PidsLimit"):
        config |= {"pids_limit": limits.processes * 32}  # it counts threads
    if gpus:
        config["device_requests"] = [DeviceRequest(device_ids=[gpu.uuid for gpu in gpus], capabilities=[["gpu"]])]
    return config | {
        "read_only": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges", "label=disable"],  # SELinux would refuse the mounts
        "shm_size": limits.shared_memory,
        "extra_hosts": {"repro": "127.0.0.1"},
    }


def _give(folders: Iterable[Path], owner: int) -> None:
    if sys.platform != "win32":
        for folder in folders:
            os.chown(folder, owner, owner)
            for parent, inner, names in os.walk(folder):
                for name in (*inner, *names):
                    os.lchown(os.path.join(parent, name), owner, owner)
