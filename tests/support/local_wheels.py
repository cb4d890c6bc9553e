"""A cache and its environments in the test's own process, with wheels from a folder in place of an index."""

import hashlib
import sys
from contextlib import contextmanager
from functools import cache

from harness.environments.cache import Cache
from harness.environments.environments import Environments
from harness.environments.lock import Distribution, Lock, Pin
from harness.environments.pythons import describe
from harness.environments.target import HOST_OS
from harness.platforms.base import Trial
from harness.platforms.caller import Caller
from harness.platforms.native import Native
from harness.platforms.registry import Platforms
from harness.spec.matrix import BUILT_IN
from harness.trials.runner import Runner
from tests.support import packages

MANY = 20  # files enough for a folder to be mounted


@cache
def python():
    return describe(sys.executable)


def modules(folder, count=MANY):
    return {f"{folder}/m{number}.py": f"N = {number}\n" for number in range(count)}


class LocalWheels:
    def __init__(self, folder):
        self.folder, self.cache = folder, None
        self.restart()

    def restart(self):
        """Forget what was checked, as a new command has."""
        if self.cache:
            self.cache.close()
        self.cache = Cache(self.folder / "cache")
        self.environments, self.runner = Environments(self.cache, {}, None), Runner(self.cache, 2)
        self._platforms = Platforms(BUILT_IN, self.cache)

    def platform(self, kind):
        pythons = self._platforms.pythons
        others = {"native": Native(self.cache, pythons), "caller": Caller(self.cache, pythons, self.folder)}
        return others.get(kind) or self._platforms.get(HOST_OS)

    def pin(self, name, version="1.0", code="", **contents):
        return self.pin_of(name, version, *packages.wheel(name, version, code, **contents))

    def pin_of(self, name, version, filename, data):
        sha256 = hashlib.sha256(data).hexdigest()
        (path := self.folder / sha256[:8] / filename).parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return Pin(name, Distribution(filename, version, path.as_uri(), sha256))

    def entry(self, pin):
        return self.environments.store.unpacked(pin.file, python())

    @contextmanager
    def built(self, pins, on="host", subject=""):
        """Yield the environment, and a function that runs a script in it and returns what that printed."""
        platform = self.platform(on)
        with self.environments.build(Lock(tuple(pins)), python(), platform, subject) as environment:

            def run(source):
                trial = Trial(environment, ("python", "-c", source))
                return self.runner.run(trial, platform, kind="test").output.strip()

            yield environment, run

    def output(self, pins, source, **how):
        with self.built(pins, **how) as (_, run):
            return run(source)
