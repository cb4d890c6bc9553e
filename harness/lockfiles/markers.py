"""Gives the values that environment markers take on a Python, an operating system and a processor."""

from packaging.markers import default_environment

from harness.environments.target import HOST_OS

_SYSTEMS = {
    "linux": {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"},
    "macos": {"os_name": "posix", "sys_platform": "darwin", "platform_system": "Darwin"},
    "windows": {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows", "platform_machine": "AMD64"},
}
_MACHINES = {
    ("macos", "aarch64"): "arm64",
    ("windows", "x86_64"): "AMD64",
    ("windows", "aarch64"): "ARM64",
    ("windows", "i686"): "x86",
}


def markers(python: str, os: str = HOST_OS, arch: str | None = None) -> dict[str, str]:
    """Return the markers' values. A `python` such as 3.10 stands for its latest patch release.

    `arch` is the interpreter's own, as in `Target`; without it, the host's is assumed.
    """
    exact = python if python.count(".") == 2 else f"{python}.99"
    return {
        **{name: str(value) for name, value in default_environment().items()},
        **({} if os == HOST_OS else _SYSTEMS[os]),
        **({"platform_machine": _MACHINES.get((os, arch), arch)} if arch else {}),
        **dict.fromkeys(("python_full_version", "implementation_version"), exact),
        "python_version": exact.rpartition(".")[0],
    }
