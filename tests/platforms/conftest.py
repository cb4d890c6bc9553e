import os
import shutil
import sys

import pytest


@pytest.fixture
def project(project, tmp_path):
    """Never the machine's own container engine."""
    project.env["DOCKER_HOST"] = f"unix://{tmp_path}/absent.sock"
    return project


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """The address of a Podman service that has `podman.BASE`."""
    if address := os.environ.get("TEST_ENGINE"):  # the tests were started by podman.py
        yield address
        return
    if sys.platform != "linux" or os.geteuid() or not all(map(shutil.which, ("podman", "crun", "mmdebstrap"))):
        pytest.skip("needs root, and Debian's podman, crun and mmdebstrap")
    from tests.platforms import podman

    with podman.service(tmp_path_factory.mktemp("podman")) as address:
        yield address


@pytest.fixture
def imaged(project, engine):
    """With the platform `image`."""
    from tests.platforms.podman import BASE

    project.env["DOCKER_HOST"] = engine
    project.matrix(f"platforms:\n  image: {{ image: '{BASE}' }}")
    return project


@pytest.fixture
def wine(project):
    if sys.platform != "linux" or not shutil.which("wine"):
        pytest.skip("needs Wine")
    return project
