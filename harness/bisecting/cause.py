"""Find what flips the outcome between two neighbouring cells, by running mixtures of their environments."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from harness.bisecting.probes import Crossed, Crossings
from harness.errors import Unavailable, Uninstallable
from harness.search.culprits import Blame, Culprit, blame
from harness.search.evidence import Evidence, Untested
from harness.spec.cell import Cell


class Cause(Struct, frozen=True):
    """Holds the packages, and perhaps the Python, that the bug needs as they are on its side of the change.

    `whole` says that they were enough: with them alone, the clean side shows the bug.
    """

    culprits: tuple[Culprit, ...]
    python: bool
    whole: bool
    pairs: tuple[tuple[Crossed, Crossed], ...] = ()  # for each step, the locks with the bug and without

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys(each.package for each in self.culprits), *(["python"] if self.python else [])]


def find_cause(crossings: Crossings, with_bug: Cell, clean: Cell, suspect: str | None) -> Cause | None:
    """Return the cause of a change, or None where no crossing could be decided."""
    bad, good = crossings.ends
    if bad.python == good.python:
        return _among_packages(crossings, bad, good, suspect)

    def shows(crossed: Crossed | None) -> bool | None:
        return crossings.explorer.shows(crossed) if crossed else None

    bad_moved, good_moved = crossings.moved(bad, good.python), crossings.moved(good, bad.python)
    if bad_moved and shows(bad_moved):
        return _among_packages(crossings, bad_moved, good, suspect)
    if shows(good_moved):
        return Cause((), python=True, whole=True)
    if good_moved and shows(good_moved) is False:
        return _among_packages(crossings, bad, good_moved, suspect, python=shows(bad_moved) is False)
    # Neither lock fits the other's Python as it is; a cell resolved for that Python may.
    for again in _resolved_on(crossings, with_bug, good.python):
        if shows(again):
            return _among_packages(crossings, again, good, suspect)
    for again in _resolved_on(crossings, clean, bad.python):
        if shows(again) is False:
            return _among_packages(crossings, bad, again, suspect, python=shows(bad_moved) is False)
    return Cause((), python=True, whole=False) if shows(bad_moved) is False else None


def _resolved_on(crossings: Crossings, cell: Cell, python: str) -> Iterator[Crossed]:
    with suppress(Uninstallable, Unavailable):
        crossed = crossings.of(replace(cell.series, python=python.rpartition(".")[0]).at(cell.release))
        if crossed.python == python:
            yield crossed


def _among_packages(
    crossings: Crossings, bad: Crossed, good: Crossed, suspect: str | None, *, python: bool = False
) -> Cause | None:
    if bad == good:  # one environment gave both outcomes
        return None

    def search(evidence: Evidence[Crossed]) -> Blame:
        here = {each.pins: shown for each, shown in evidence.items() if each.python == bad.python}
        try:
            return blame(good.pins, bad.pins, crossings.catalog(bad.python), here, suspect)
        except Untested as wanted:
            raise Untested(*(Crossed(bad.python, pins) for pins in wanted.probes)) from None

    def pairs(found: Blame) -> list[tuple[Crossed, Crossed]]:
        return [(Crossed(bad.python, one), Crossed(bad.python, other)) for one, other in found.pairs]

    found = crossings.explorer.answer(search, pairs)
    if not all(boundary.tied for boundary in found.boundaries):
        return None
    return Cause(tuple(found.culprits), python, found.enough, tuple(pairs(found)))
