"""Change some packages of a lock, and move the others only as far as that forces them."""

from collections.abc import Iterator, Mapping

from harness.lockfiles.pins import Locked, Pins, by_name
from harness.search.moves import Catalog, Need

_MOST_MOVES = 500


def forced(start: Pins, fixed: Mapping[str, Locked | None], toward: Pins, catalog: Catalog) -> Pins | None:
    """Return `start` with the `fixed` packages, where None is absent; or None if no consistent lock was found.

    Any other package moves only in the direction of its release in `toward`, and never past it.
    """
    return _Forcing(start, fixed, toward, catalog).lock()


class _Forcing:
    def __init__(self, start: Pins, fixed: Mapping[str, Locked | None], toward: Pins, catalog: Catalog) -> None:
        self._fixed, self._catalog = fixed, catalog
        self._ends = by_name(start), by_name(toward)
        self._lock = {name: pin for name, pin in {**self._ends[0], **fixed}.items() if pin}

    def lock(self) -> Pins | None:
        for _ in range(_MOST_MOVES):
            unmet = next(((pin, need) for _, pin in sorted(self._lock.items()) for need in self._unmet(pin)), None)
            if not unmet:
                return frozenset(self._lock.values())
            if not (self._move_dependency(*unmet) or self._move_dependent(*unmet)):
                break
        return None

    def _unmet(self, pin: Locked) -> Iterator[Need]:
        """Yield what `pin` needs and the lock lacks, but not what an end overrides or an extra that it does not use."""
        unmet = [need for need in self._catalog.needs(pin) if not need.met_by(self._lock.get(need.name))]
        ends = [end for end in self._ends if pin.name in end] if unmet else []
        excused = [n for end in ends for n in self._catalog.needs(end[pin.name]) if not n.met_by(end.get(n.name))]
        declared = {need.extra for end in ends for need in self._catalog.needs(end[pin.name])}
        used = (declared - {need.extra for need in excused}) | {None}
        overridden = {need.name for need in excused if not need.extra}
        return (need for need in unmet if need.extra in used and need.name not in overridden)

    def _move_dependency(self, owner: Locked, need: Need) -> bool:
        """Move the package that `owner` needs to the nearest release that fits, and say whether there was one."""
        if need.name in self._fixed:
            return False
        if pin := next(filter(need.met_by, self._ahead(need.name)), None):
            self._lock[pin.name] = pin
        elif need.name not in self._lock:  # only releases between the two ends need it
            pins = frozenset(self._lock.values())
            self._lock = by_name(self._catalog.fit(owner, pins, pins) or pins)
        return need.met_by(self._lock.get(need.name))

    def _move_dependent(self, owner: Locked, need: Need) -> bool:
        """Move `owner` to its nearest release without this unmet need, and say whether there was one."""
        if owner.name in self._fixed:
            return False
        if owner.name not in self._ends[1]:
            del self._lock[owner.name]
            return True
        for pin in self._ahead(owner.name):
            if not any(each.name == need.name for each in self._unmet(pin)):
                self._lock[pin.name] = pin
                return True
        return False

    def _ahead(self, name: str) -> Iterator[Locked]:
        """Yield the releases to which a package may still move, the nearest first."""
        now, last = self._lock.get(name), self._ends[1].get(name)
        if last and now != last:
            yield from filter(self._catalog.has, self._catalog.between(now, last) if now else ())
            yield last
