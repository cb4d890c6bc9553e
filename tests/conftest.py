import os
import signal
from pathlib import Path

import pytest

from tests.support.index import Index
from tests.support.project import Project

# A shell's background job ignores Ctrl-C, and so would every harness that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def index():
    index = Index()
    yield index
    index.close()


@pytest.fixture
def real_project(tmp_path, shared_cache):
    """With the caller's own index, and their cache if they have named one."""
    return Project(tmp_path / "project", Path(os.environ.get("REPRO_CACHE_DIR") or shared_cache), None)


@pytest.fixture
def project(tmp_path, shared_cache, index):
    return Project(tmp_path / "project", shared_cache, index)
