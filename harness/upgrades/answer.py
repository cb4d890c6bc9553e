"""What `repro upgrade` found, as plain values."""

from msgspec import Struct


class BreakCulprit(Struct, frozen=True):
    """A package at its last good and first bad releases; None where it is absent."""

    package: str
    last_good: str | None
    first_bad: str | None
    between: tuple[str, ...] = ()  # releases that could not be tried, in any of which the break may really lie
    changelog: str | None = None  # from the metadata of `first_bad`


class Step(Struct, frozen=True):
    """Packages that were only tried together. `tied` says that their requirements are why."""

    culprits: tuple[BreakCulprit, ...]
    tied: bool = True


class Break(Struct, frozen=True):
    """One culprit release, or several that only fail together, and the tests that it breaks."""

    steps: tuple[Step, ...]  # the failure needs all of them
    tests: tuple[str, ...]  # empty for a command that is not pytest
    failure: str  # the commonest, if its tests fail in several ways
    place: str = ""  # the user's own line where that happens
    other_failures: tuple[str, ...] = ()  # the rest, the commonest first, each with its place
    known: tuple[str, ...] = ()  # the ids of repros that show one of its failures
    enough: bool = True  # these releases alone were shown to give the failure
    confidence: float | None = None  # for a failure that comes and goes
    passes_again_on: str | None = None  # a later release of the culprit on which all its tests passed
    first_seen: bool = False  # it is the failure that BAD shows first
    from_passing: BreakCulprit | None = (
        None  # the culprit, counted from a release that passes, if `last_good` fails otherwise
    )

    @property
    def culprits(self) -> tuple[BreakCulprit, ...]:
        return tuple(culprit for step in self.steps for culprit in step.culprits)


class Upgrade(Struct, frozen=True):
    """The answer for one upgrade."""

    python: str = ""
    moved: int = 0  # how many packages differ
    runs: int = 0  # made by this call
    resumed: int = 0  # taken from an interrupted one
    breaks: tuple[Break, ...] = ()
    later_breaks: tuple[Break, ...] = ()  # where tests that passed again are broken for good by the same package
    failing_before: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()  # the packages of BAD that are held, as requirements
    add: tuple[str, ...] = ()  # what those need and BAD lacks
    remove: tuple[str, ...] = ()  # the packages of BAD that are left out
    verified: bool = False  # with those three, all that passes on GOOD passed in a whole run
    passes: bool = False  # nothing is broken on BAD
    problem: str = ""  # why there are no breaks
    tail: str = ""  # the end of the output that shows the problem
    leftovers: tuple[str, ...] = ()  # files that runs left in the folder, where that changed an outcome or may have
    in_copies: bool = False  # the search therefore ran in copies of the folder
    interrupted: bool = False  # so the breaks are those found so far, and not confirmed

    @property
    def exit_status(self) -> int:
        return 130 if self.interrupted else 0 if self.breaks else 3
