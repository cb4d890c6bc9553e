"""A platform with GPUs: each trial gets its own, once its environment has shown that it can use them."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

import msgspec

from harness.environments.cache import Cache
from harness.environments.target import Interpreter
from harness.environments.venv import Environment
from harness.errors import Unavailable
from harness.platforms.base import Limits, Observation, Platform, Trial
from harness.platforms.gpus import Gpu
from harness.platforms.stage import INSIDE


class Build(msgspec.Struct, frozen=True):
    """The CUDA version and the cards that a library is built for, from one release on."""

    since: str = msgspec.field(name="from")
    cuda: str
    cards: tuple[float, float]

    def fits(self, gpu: Gpu) -> bool:
        """Return whether the build runs on this GPU. From CUDA 11 on, a driver runs all of its major version."""
        needed = float(self.cuda)
        return float(gpu.cuda) >= (needed if needed < 11 else int(needed)) and (
            self.cards[0] <= float(gpu.capability) <= self.cards[1]
        )


class Library(msgspec.Struct, frozen=True):
    """A library's builds, and the code which proves that it can use a GPU."""

    proof: str
    builds: tuple[Build, ...] = ()


LIBRARIES = msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), dict[str, Library])


class TakesGpus(Platform, Protocol):
    """A platform that can give a trial GPUs."""

    def run(self, trial: Trial, gpus: Sequence[Gpu] = ()) -> Observation: ...


def fitting_releases(gpu: Gpu) -> tuple[str, ...]:
    """Return constraints to the releases that run on this GPU. Where none does, the proof says what is wrong."""
    constraints = []
    for name, library in LIBRARIES.items():
        if fitting := [at for at, build in enumerate(library.builds) if build.fits(gpu)]:
            beyond = [f"<{build.since}" for build in library.builds[fitting[-1] + 1 :]][:1]
            constraints.append(name + ",".join([f">={library.builds[fitting[0]].since}", *beyond]))
    return tuple(constraints)


class Cuda:
    """The platform that adds GPUs to another."""

    def __init__(self, cache: Cache, base: TakesGpus, gpus: Sequence[Gpu]) -> None:
        self._cache, self._base, self._gpus = cache, base, gpus
        self._proven: set[tuple[tuple[Path, ...], str, tuple[Gpu, ...], tuple[tuple[str, str], ...]]] = set()
        card = gpus[0]
        self.isolated, self.constraints = base.isolated, fitting_releases(card)
        self.fingerprint: Mapping[str, str] = {
            **base.fingerprint,
            "gpu": card.name,
            "driver": card.driver,
            "cuda": card.cuda,
        }

    def python(self, version: str) -> Interpreter:
        return self._base.python(version)

    def create_venv(self, python: Interpreter, root: Path) -> None:
        self._base.create_venv(python, root)

    def run(self, trial: Trial) -> Observation:
        if not trial.site:  # none of the cell's code runs
            return self._base.run(trial)
        if trial.limits.gpus > len(self._gpus):
            raise Unavailable(f"it needs {trial.limits.gpus} GPUs, and this machine has {len(self._gpus)}")
        with self._taken(trial.limits.gpus) as gpus:
            environment = trial.environment
            proof = (
                environment.wheels or (environment.root,),
                environment.python.executable,
                gpus,
                tuple(trial.env.items()),
            )
            if not trial.interactive and proof not in self._proven:
                self._prove(trial, gpus)
                self._proven.add(proof)
            return self._base.run(trial, gpus)

    def _prove(self, trial: Trial, gpus: Sequence[Gpu]) -> None:
        proofs = [library.proof for name, library in LIBRARIES.items() if _has(trial.environment, name)]
        source = (INSIDE / "prove_cuda.py").read_text("utf-8")
        argv = ("prove_cuda.py", str(len(gpus)), *proofs)
        seen = self._base.run(Trial(trial.environment, argv, source, env=trial.env, limits=Limits(timeout=300)), gpus)
        if seen.exit != 0:
            last = seen.raised[0].message.strip().partition("\n")[0] if seen.raised else ""
            why = last or seen.stopped or seen.signal or seen.output.strip().rpartition("\n")[2]
            raise Unavailable(f"this environment cannot use the {gpus[0].name}: {why}")

    @contextmanager
    def _taken(self, count: int) -> Iterator[tuple[Gpu, ...]]:
        """Hold this many GPUs by file locks. It takes all or none, so that two harnesses never wait for each other."""
        from filelock import FileLock

        while True:
            with ExitStack() as held:
                taken: list[Gpu] = []
                with self._cache.locked("gpus"):
                    for gpu in self._gpus:
                        with suppress(TimeoutError):
                            held.enter_context(FileLock(self._cache.root / "mutexes" / gpu.uuid, timeout=0))
                            taken.append(gpu)
                        if len(taken) == count:
                            break
                    else:
                        held.close()
                if len(taken) == count:
                    yield tuple(taken)
                    return
            self._cache.cancel.check(after=0.2)


def _has(environment: Environment, package: str) -> bool:
    folders = (environment.site_packages, *map(Path, environment.in_place))
    return any(any(folder.glob(f"{package}-*.dist-info")) for folder in folders)
