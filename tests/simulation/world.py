"""A generated history of packages, which knows the true outcome of every release."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.support import packages
from tests.support.index import Index

START = datetime(2023, 1, 1)
# The bug hides behind an `assert`, so bytecode that was compiled with -O would lose it.
CODE = {
    "clean": "def work():\n    return 42\n",
    "reproduced": "def fail():\n    raise TypeError('the bug')\ndef work():\n    assert fail()\n    return 42\n",
    "other": "def work():\n    raise OSError('something else')\n",
    "as dep": "from dep import work\n",
    "uninstallable": "",
}
DECIDED = ("clean", "reproduced")


@dataclass(frozen=True)
class Release:
    behaviour: str  # a key of CODE
    day: int
    requires: tuple[str, ...] = ()


class World:
    """Holds the subject `lib`, its dependency `dep`, and `helper`, which some releases of `dep` need.

    They are published on an index of a random kind. `dep` may lie in a find-links folder instead.
    """

    def __init__(self, chance, folder):
        self._chance, self.index = chance, Index()
        self.index.html, self.index.metadata = chance.random() < 0.4, chance.random() < 0.5
        self.index.hashed = chance.random() < 0.75
        self.links = folder if chance.random() < 0.25 else None
        self.releases = {"lib": {}, "dep": {}, "helper": {}}
        self.ever_true = defaultdict(set)  # the outcomes that each release of lib has had at any time
        self._publish("helper", "1.0", Release("clean", 0))
        for number in range(chance.randint(2, 3)):
            needs = ("helper",) if number and chance.random() < 0.6 else ()
            self._publish("dep", f"{number + 1}.0", Release(chance.choice(DECIDED), number * 20, needs))
        for number in range(chance.randint(3, 5)):
            behaviour = chance.choices(list(CODE), (3, 3, 0.6, 4, 0.4))[0]
            needs = ("dep>=99",) if behaviour == "uninstallable" else ("dep",)
            self._publish("lib", f"1.{number}", Release(behaviour, 5 + number * 12, needs))
        if chance.random() < 0.25:
            version, plain = chance.choice(list(self.releases["lib"].items()))
            self._publish("lib", f"{version}+patched", Release(chance.choice(DECIDED), plain.day, ("dep",)))
        self._note_truth()

    def dep_for(self, version):
        """Return the release of `dep` that belongs to a release of `lib`: the newest of its day, or in the folder."""
        day = self.releases["lib"][version].day + 1
        return max(each for each, release in self.releases["dep"].items() if self.links or release.day <= day)

    def outcome(self, version, dep=None):
        """Return the true outcome of a release of `lib`, with its own `dep` or the one given."""
        behaviour = self.releases["lib"][version].behaviour
        return self.releases["dep"][dep or self.dep_for(version)].behaviour if behaviour == "as dep" else behaviour

    def change(self):
        """Publish a file again with other content, or remove one. Returns what was done."""
        name = self._chance.choice(("lib", "dep", "dep"))
        version, old = self._chance.choice(list(self.releases[name].items()))
        if old.behaviour == "uninstallable":
            return "nothing changed"
        self._withdraw(name, version)
        if name == "dep" and version != "1.0" and self._chance.random() < 0.35:
            done = f"removed {name} {version}"
        else:
            self._publish(name, version, replace(old, behaviour=DECIDED[old.behaviour == "clean"]))
            done = f"published {name} {version} again, now {self.releases[name][version].behaviour}"
        self._note_truth()
        return done

    def _publish(self, name, version, release):
        self.releases[name][version] = release
        if name == "dep" and self.links:
            filename, data = packages.wheel(name, version, CODE[release.behaviour], release.requires)
            self.links.mkdir(exist_ok=True)
            (self.links / filename).write_bytes(data)
        else:
            date = (START + timedelta(days=release.day)).isoformat()
            self.index.add(name, version, CODE[release.behaviour], date=date, requires=release.requires)
            self._chance.shuffle(self.index.pages[name])

    def _withdraw(self, name, version):
        del self.releases[name][version]
        if name == "dep" and self.links:
            next(self.links.glob(f"dep-{version}-*")).unlink()
        else:
            self.index.remove(name, version)

    def _note_truth(self):
        for version in self.releases["lib"]:
            self.ever_true[version].add(self.outcome(version))

    def __str__(self):
        kind = {key: getattr(self.index, key) for key in ("html", "hashed", "metadata")} | {"links": bool(self.links)}
        listed = (
            f"{name} {version} (day {each.day}, {each.behaviour}, needs {' '.join(each.requires) or 'nothing'})"
            for name, releases in self.releases.items()
            for version, each in releases.items()
        )
        return f"{kind}: {'; '.join(listed)}"
