import pytest

from tests.support.local_wheels import LocalWheels


@pytest.fixture
def wheels(tmp_path):
    wheels = LocalWheels(tmp_path)
    yield wheels
    wheels.cache.close()
