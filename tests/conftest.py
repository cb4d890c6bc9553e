import pytest

from tests.support.index import Index
from tests.support.project import Project


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def index():
    index = Index()
    yield index
    index.close()


@pytest.fixture
def project(tmp_path, shared_cache, index):
    return Project(tmp_path / "project", shared_cache, index)
