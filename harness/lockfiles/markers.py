"""The values that environment markers take on a Python and an operating system."""

from packaging.markers import default_environment

from harness.environments.target import HOST_OS

_SYSTEMS = {
    "linux": {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"},
    "macos": {"os_name": "posix", "sys_platform": "darwin", "platform_system": "Darwin"},
    "windows": {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows", "platform_machine": "AMD64"},
}


def markers(python: str, os: str = HOST_OS) -> dict[str, str]:
    """A `python` such as 3.10 stands for its latest patch release."""
    exact = python if python.count(".") == 2 else f"{python}.99"
    return {
        **{name: str(value) for name, value in default_environment().items()},
        **({} if os == HOST_OS else _SYSTEMS[os]),
        **dict.fromkeys(("python_full_version", "implementation_version"), exact),
        "python_version": exact.rpartition(".")[0],
    }
