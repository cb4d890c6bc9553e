"""Describes what wheels must fit: an operating system, a processor, a C library and a Python."""

import platform
import sys
import sysconfig
from functools import cache
from pathlib import Path

import msgspec
from packaging import tags

HOST_OS = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
_LEGACY_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


class Target(msgspec.Struct, frozen=True):
    os: str  # linux, windows or macos
    arch: str  # as Linux names it, such as x86_64 or aarch64
    libc: str = ""  # "glibc 2.36" or "musl 1.2", on Linux

    @property
    def triple(self) -> str:
        """The target as `uv --python-platform` takes it. uv uses it for markers only, since we choose the wheels."""
        system = {"windows": "pc-windows-msvc", "macos": "apple-darwin", "linux": "unknown-linux-gnu"}[self.os]
        known = self.arch == "aarch64" or (self.os, self.arch) == ("windows", "i686")
        return f"{self.arch if known else 'x86_64'}-{system}"  # uv has no name for the rarer processors

    def platform_tags(self) -> list[str]:
        """Return the platform tags of the wheels that fit, the best first."""
        if self == host_target():
            return list(tags.platform_tags())
        if self.os == "windows":
            return [{"x86_64": "win_amd64", "i686": "win32"}.get(self.arch, "win_arm64")]
        if self.os == "macos":
            release = None if HOST_OS == "macos" else (14, 0)
            return list(tags.mac_platforms(release, {"aarch64": "arm64"}.get(self.arch, self.arch)))
        family, version = self.libc.split()
        major, newest = map(int, version.split(".")[:2])
        names = []
        for minor in range(newest, -1, -1):
            names.append(f"{'manylinux' if family == 'glibc' else 'musllinux'}_{major}_{minor}")
            if family == "glibc" and minor in _LEGACY_MANYLINUX:
                names.append(_LEGACY_MANYLINUX[minor])
        return [f"{name}_{self.arch}" for name in names]


class Interpreter(msgspec.Struct, frozen=True, omit_defaults=True):
    version: str  # exact, such as 3.7.16
    executable: str
    prefix: str
    target: Target
    readable: tuple[str, ...] = ()  # other folders of the host that its trials may read, each at its own path
    programs: str = ""  # a conda prefix whose programs and libraries its trials and builds get

    @property
    def minor(self) -> str:
        return ".".join(self.version.split(".")[:2])

    def site_packages(self, venv: Path) -> Path:
        return venv / ("Lib" if self.target.os == "windows" else f"lib/python{self.minor}") / "site-packages"

    def scripts(self, venv: Path) -> Path:
        return venv / ("Scripts" if self.target.os == "windows" else "bin")

    def in_venv(self, venv: Path) -> Path:
        return self.scripts(venv) / ("python.exe" if self.target.os == "windows" else "python")


def architecture(machine: str, build_platform: str, is_64_bit: bool) -> str:
    """Return the processor that a Python is built for, from its `platform.machine()` and `sysconfig.get_platform()`.

    The first is the machine's, and differs from the Python's for a 32-bit build or one that Windows emulates.
    """
    if build_platform.startswith("win"):
        return {"win32": "i686", "win-arm64": "aarch64"}.get(build_platform, "x86_64")
    arch = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine.lower(), machine.lower())
    return arch if is_64_bit else {"x86_64": "i686", "aarch64": "armv7l"}.get(arch, arch)


@cache
def host_target() -> Target:
    """Return the target of the Python that the harness runs on."""
    arch = architecture(
        platform.machine(), sysconfig.get_platform() if HOST_OS == "windows" else "", sys.maxsize > 2**32
    )
    return Target(HOST_OS, arch, " ".join(platform.libc_ver()).strip() if HOST_OS == "linux" else "")


def target_of_python(version: str, host: Target) -> Target:
    """Return the target of the Python of this version that a host would get.

    Apple silicon has no Python before 3.8, so it runs those of Intel Macs under Rosetta.
    """
    emulated = (host.os, host.arch) == ("macos", "aarch64") and int(version.split(".")[1]) < 8
    return Target("macos", "x86_64") if emulated else host


@cache
def tag_ranks(minor: str, target: Target) -> dict[str, int]:
    """Rank the wheel tags that fit, the best with the lowest number."""
    version = (3, int(minor.split(".")[1]))
    interpreter = f"cp3{version[1]}"
    abi = interpreter + ("m" if version < (3, 8) else "")
    # Tag objects are slow to make, so one stands for all platforms.
    fitting = [*tags.cpython_tags(version, [abi], ["*"]), *tags.compatible_tags(version, interpreter, ["*"])]
    platforms = _platform_tags(target)
    names = (
        f"{tag.interpreter}-{tag.abi}-{each}"
        for tag in fitting
        for each in (platforms if tag.platform == "*" else [tag.platform])
    )
    return {name: rank for rank, name in enumerate(names)}


_platform_tags = cache(Target.platform_tags)
