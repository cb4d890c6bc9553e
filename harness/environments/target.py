"""What wheels must fit: an operating system, a processor, a C library and a Python."""

import platform
import sys
from functools import cache
from pathlib import Path

import msgspec
from packaging import tags

HOST_OS = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
_LEGACY_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


class Target(msgspec.Struct, frozen=True):
    os: str  # linux, windows or macos
    arch: str  # x86_64 or aarch64
    libc: str = ""  # "glibc 2.36" or "musl 1.2", on Linux

    @property
    def triple(self) -> str:
        """As `uv --python-platform` takes it. uv uses it for markers only, since we choose the wheels."""
        system = {"windows": "pc-windows-msvc", "macos": "apple-darwin", "linux": "unknown-linux-gnu"}[self.os]
        return f"{self.arch}-{system}"

    def platform_tags(self) -> list[str]:
        if self == host_target():
            return list(tags.platform_tags())
        if self.os == "windows":
            return ["win_amd64" if self.arch == "x86_64" else "win_arm64"]
        family, version = self.libc.split()
        major, newest = map(int, version.split(".")[:2])
        names = []
        for minor in range(newest, -1, -1):
            names.append(f"{'manylinux' if family == 'glibc' else 'musllinux'}_{major}_{minor}")
            if family == "glibc" and minor in _LEGACY_MANYLINUX:
                names.append(_LEGACY_MANYLINUX[minor])
        return [f"{name}_{self.arch}" for name in names]


class Interpreter(msgspec.Struct, frozen=True):
    version: str  # exact, such as 3.7.16
    executable: str
    prefix: str
    target: Target

    @property
    def minor(self) -> str:
        return self.version.rsplit(".", 1)[0]

    def site_packages(self, venv: Path) -> Path:
        return venv / ("Lib" if self.target.os == "windows" else f"lib/python{self.minor}") / "site-packages"

    def scripts(self, venv: Path) -> Path:
        return venv / ("Scripts" if self.target.os == "windows" else "bin")

    def in_venv(self, venv: Path) -> Path:
        return self.scripts(venv) / ("python.exe" if self.target.os == "windows" else "python")


@cache
def host_target() -> Target:
    machine = platform.machine().lower()
    arch = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    return Target(HOST_OS, arch, " ".join(platform.libc_ver()).strip() if HOST_OS == "linux" else "")


@cache
def tag_ranks(minor: str, target: Target) -> dict[str, int]:
    """The wheel tags that fit, the best with the lowest number."""
    version = (3, int(minor.split(".")[1]))
    interpreter = f"cp3{version[1]}"
    platforms = target.platform_tags()
    fitting = [
        *tags.cpython_tags(version, [interpreter + ("m" if version < (3, 8) else "")], platforms),
        *tags.compatible_tags(version, interpreter, platforms),
    ]
    return {str(tag): rank for rank, tag in enumerate(fitting)}
