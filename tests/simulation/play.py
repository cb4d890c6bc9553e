"""Plays one seed: random commands in two projects that share a cache, with faults between and during them."""

import json
import random
import shutil
import signal
from collections import Counter

from tests.simulation import claims, faults
from tests.simulation.world import DECIDED, World
from tests.support.project import PYTHON, Project

STEPS = 4
COMMANDS = {"run": 3, "matrix": 4, "accept": 2, "bisect": 2, "upgrade": 2, "check": 2, "gc": 1}
BODY = "import lib\nassert lib.work() == 42\n"


class Simulation:
    """Holds one seed's worlds and projects, what happened to them, and the false claims that were made."""

    def __init__(self, seed, folder, forker, pythons):
        """`pythons` is a folder for the cache's record of the machine's Pythons, which all seeds share."""
        self._chance, self._folder, self._forker, self._pythons = random.Random(seed), folder, forker, pythons
        self._cache = folder / "cache"
        first = World(self._chance, folder / "links-a")
        # The second project has the same repro and file names, and often an index with other content.
        self._worlds = [first, World(self._chance, folder / "links-b") if self._chance.random() < 0.6 else first]
        self._projects = [self._project(name, world) for name, world in zip("ab", self._worlds, strict=True)]
        self.story = [f"world {name}: {world}" for name, world in zip("ab", self._worlds, strict=True)]
        self.false_claims, self.counts = [], Counter()

    def play(self):
        if self._pythons.is_dir():
            shutil.copytree(self._pythons, self._cache / "pythons")
        try:
            for _ in range(STEPS):
                self._step(self._chance.choices((0, 1), (4, 1))[0])
            self._project_now, self._world, self._variables, self._stop = self._projects[0], self._worlds[0], {}, None
            answer = self._repro("matrix") or {"cells": [], "changes": []}
            self._judge_cells(answer)
            self._note(claims.missing_answers(self._world, answer))
        finally:
            for world in set(self._worlds):
                world.index.close()
        if not self.false_claims and not self._pythons.is_dir() and (self._cache / "pythons").is_dir():
            shutil.copytree(self._cache / "pythons", self._pythons)
        return self

    def _project(self, name, world):
        project = Project(self._folder / name, self._cache, world.index)
        project.env |= {"PIP_RETRIES": "0", **({"PIP_FIND_LINKS": str(world.links)} if world.links else {})}
        project.env["PYENV_ROOT"] = str(self._folder)  # looking through pyenv's Pythons takes longer than a seed
        project.add(body=BODY, subject="lib")
        return project

    def _step(self, which):
        chance, self._project_now, self._world = self._chance, self._projects[which], self._worlds[which]
        self._variables, self._stop = {}, None
        if chance.random() < 0.3:
            self._injected("republished or removed files", self._world.change())
        if chance.random() < 0.25:  # with a generator of its own, since the cache's content differs from run to run
            self._injected("damaged caches", faults.damage_cache(self._cache, random.Random(chance.random())))
        if chance.random() < 0.35:
            self._injected("index faults", faults.spoil_index(self._world.index, chance))
        if chance.random() < 0.25:
            self._variables = faults.odd_variables(self._folder / "decoys", chance)
            self._injected("odd variables", self._variables)
        if chance.random() < 0.2:
            self._stop = chance.choice((signal.SIGKILL, signal.SIGKILL, signal.SIGINT)), int(2 ** chance.uniform(4, 9))
            self.story.append(f"  {self._stop[0].name} at step {self._stop[1]}")
        getattr(self, f"_{chance.choices(list(COMMANDS), list(COMMANDS.values()))[0]}")()
        self._world.index.spoil = None

    def _run(self):
        self._judge_cells(self._repro("run", "bug", "--release", self._any_release()))

    def _matrix(self):
        self._judge_cells(self._repro("matrix", *self._chance.choice(([], [], ["--fresh"], self._some_releases()))))

    def _accept(self):
        self._judge_cells(self._repro("matrix", "bug", "--accept", *self._chance.choice(([], self._some_releases()))))
        self.counts["headers"] += 1
        self._note(claims.false_header(self._world, (self._project_now.root / "repros/bug.py").read_text()))

    def _bisect(self):
        self._judge_cells(self._repro("bisect", "bug"))

    def _upgrade(self):
        releases, world = self._world.releases, self._world
        libs = sorted(each for each, release in releases["lib"].items() if release.behaviour != "uninstallable")
        locks = [{"lib": lib, "dep": dep, "helper": "1.0"} for lib in libs for dep in sorted(releases["dep"])]
        passing, failing = (
            [each for each in locks if (world.outcome(each["lib"], each["dep"]) == "clean") == passes]
            for passes in (True, False)
        )
        if not passing or not failing:
            return self._run()
        good, bad = self._chance.choice(passing), self._chance.choice(failing)
        self.story.append(f"  from {good} to {bad}")
        # The user's own command gets the user's variables, so those that change what Python does are left out.
        self._variables = {name: value for name, value in self._variables.items() if not name.startswith("PYTHON")}
        command = ("--python", PYTHON, "--", "python", "-c", "import lib; lib.work()")
        answer = self._repro("upgrade", self._lock("good.txt", good), self._lock("bad.txt", bad), *command)
        if answer:
            self.counts["culprits"] += len(answer["culprits"])
            self._note(claims.false_culprits(world, answer, good, bad, not (world.index.spoil or self._stop)))
        return None

    def _check(self):
        releases = self._any_release(), self._any_release()
        old, new = (
            self._lock(name, {"lib": release, "dep": self._world.dep_for(release), "helper": "1.0"})
            for name, release in zip(("old.txt", "new.txt"), releases, strict=True)
        )
        if answer := self._repro("check", old, "--to", new, "--python", PYTHON):
            self.counts["standings"] += sum(
                each["affected"] is not None for bug in answer["bugs"] for each in (bug, bug["to"])
            )
            self._note(claims.false_standings(self._world, answer, *releases))

    def _gc(self):
        self._repro("gc", *self._chance.choice((["--all"], ["--to", "1MB"], [])))

    def _any_release(self):
        return self._chance.choice(sorted(self._world.releases["lib"]))

    def _some_releases(self):
        return ["--releases", self._chance.choice((">=", "<=")) + self._any_release().partition("+")[0]]

    def _lock(self, name, versions):
        return self._project_now.write(name, "".join(f"{each}=={version}\n" for each, version in versions.items())).name

    def _repro(self, command, *args):
        """Run a command, and return its JSON if it printed any."""
        project = self._project_now
        status, out, err = self._forker.run(
            [command, "--json", *args], project.root, project.env | self._variables, self._stop
        )
        self.story.append(
            f"{project.root.name}$ repro {command} {' '.join(args)}  [exit {status}] {err[-300:].strip()}"
        )
        self.counts["commands"] += 1
        stopped = self._stop and status in (130, -self._stop[0])
        self.counts["kills"] += bool(stopped)
        crashed = "a fault in the harness" in out + err or "harness/cli/main.py" in err or status < 0
        if crashed and not stopped and not (self._stop and "KeyboardInterrupt" in err):
            self._note([f"the harness crashed with status {status}: {(out + err)[-1500:]}"])
        return json.loads(out) if out.rstrip().endswith("\n}") else None

    def _judge_cells(self, answer):
        if answer:
            self.counts["decided cells"] += sum(cell["outcome"] in DECIDED for cell in answer["cells"])
            self.counts["changes"] += len(answer["changes"])
            self._note(claims.false_cells(self._world, answer, bool(self._world.index.spoil)))

    def _injected(self, kind, what):
        self.counts[kind] += 1
        self.story.append(f"  {what}")

    def _note(self, false_claims):
        for claim in false_claims:
            self.false_claims.append(claim)
            self.story.append(f"FALSE: {claim}")
