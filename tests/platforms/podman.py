"""A Podman service of the tests' own, with a base image from Debian's packages and no registry.

As a program: podman.py FOLDER COMMAND... runs the command with DOCKER_HOST set to such a service.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import docker

BASE = "debian:12-slim"  # what docker/debian.Dockerfile starts from
CONFIG = """
[containers]
cgroups = "disabled"
netns = "host"
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "crun"
lock_type = "file"
[engine.runtimes]
crun = ["/run/bin/crun"]
"""
# In namespaces of its own, with the machine's cgroups out of sight: it changes nothing outside its folder, and ends
# with its caller. Builds ignore the configuration's word on cgroups, so crun is told too.
SERVICE = """
for folder in /sys/fs/cgroup /run /dev/shm /var/lib/containers; do mkdir -p $folder; mount -t tmpfs none $folder; done
mkdir /run/bin; printf '#!/bin/sh\\nexec /usr/bin/crun --cgroup-manager=disabled "$@"\\n' > /run/bin/crun
chmod +x /run/bin/crun
podman --root "$1/storage" --runroot /run/storage --tmpdir /run/podman system service --time 0 "$2"
"""


@contextmanager
def service(folder):
    """Yields the address. Images are kept in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "containers.conf").write_text(CONFIG)
    (folder / "registries.conf").write_text("")
    env = os.environ | {
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "CONTAINERS_REGISTRIES_CONF": str(folder / "registries.conf"),
    }
    with tempfile.TemporaryDirectory() as short:  # a socket's path has a limit
        socket = Path(short, "podman.sock")
        address = f"unix://{socket}"
        private = ["setpriv", "--pdeathsig", "KILL", "unshare", "--mount", "--pid", "--kill-child", "--mount-proc"]
        with subprocess.Popen([*private, "sh", "-ec", SERVICE, "sh", folder, address], env=env) as process:
            try:
                while not socket.exists():
                    assert process.poll() is None, "Podman did not start"
                    time.sleep(0.05)
                _import_base(docker.DockerClient(address, timeout=600), folder)
                yield address
            finally:
                process.kill()


def _import_base(client, folder):
    if not client.images.list(BASE):
        archive = folder / "base.tar"
        if not archive.exists():
            subprocess.run(["mmdebstrap", "--quiet", "--variant=apt", "bookworm", archive], check=True)
        client.api.import_image_from_file(str(archive), repository=f"docker.io/library/{BASE}")
        archive.unlink()


if __name__ == "__main__":
    with service(Path(sys.argv[1]).resolve()) as address:
        sys.exit(subprocess.call(sys.argv[2:], env=os.environ | {"DOCKER_HOST": address, "TEST_ENGINE": address}))
