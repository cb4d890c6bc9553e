from pathlib import Path

import pytest
from rlproj import config, envs


@pytest.fixture(scope="session")
def cfg():
    return config.load(Path(__file__).parent.parent / "configs" / "default.yaml")


@pytest.fixture
def env(cfg):
    e = envs.make(cfg["train_env"])
    yield e
    e.close()
