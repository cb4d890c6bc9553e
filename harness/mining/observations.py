"""Keeps what mining's trials did in the cache, so that an interrupted command goes on where it stopped."""

from msgspec.structs import replace

from harness import files
from harness.environments.cache import Cache
from harness.platforms.base import Observation, is_named
from harness.runs.setup import Setup
from harness.spec.repro import Repro

_KEPT_OUTPUT = 3000


def recall(cache: Cache, repro: Repro, setup: Setup, source: str | None = None) -> Observation | None:
    """Return what the same trial did earlier. `source` is the commit that was laid over the release, if any."""
    return cache.load(_name(repro, setup, source), Observation)


def remember(cache: Cache, repro: Repro, setup: Setup, source: str | None, seen: Observation) -> None:
    """Keep an observation, less most of its output and the thousands of ids of tests that were not asked for."""
    assert repro.header.pytest
    names, run = repro.header.pytest.tests, seen.pytest
    if run:
        run = replace(run, collected=tuple(id for id in run.collected if any(is_named(id, each) for each in names)))
    cache.save(_name(repro, setup, source), replace(seen, output=seen.output[-_KEPT_OUTPUT:], compiled=(), pytest=run))


def _name(repro: Repro, setup: Setup, source: str | None) -> str:
    """Return a name for all that makes up the trial. The symptom is no part of it, since it is learnt afterwards."""
    assert repro.header.pytest
    header, tests = repro.header, replace(repro.header.pytest, repository=repro.header.pytest.commit)
    where = setup.files, setup.python.version, dict(setup.platform.fingerprint)
    return f"mining/{files.digest(tests, header.timeout, header.env, header.memory, where, source)}.json"
