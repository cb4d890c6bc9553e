"""Says which Python belongs to a date."""

from datetime import UTC, datetime, timedelta
from functools import cache

OLDEST = 6
# A new Python takes about this long to get wheels from most of the scientific stack.
_ADOPTION = timedelta(days=300)


@cache
def released(minor: str) -> datetime:
    """Return when a minor version came out, to the month. From 3.8 on there is one each October (PEP 602)."""
    number = int(minor.split(".")[1])
    year, month = {6: (2016, 12), 7: (2018, 6)}.get(number, (2011 + number, 10))
    return datetime(year, month, 25, tzinfo=UTC)


def pythons_for(cutoff: datetime | None) -> list[str]:
    """Return every minor version that is out, the best for the date first: the newest adopted, older, then newer."""
    now = datetime.now(UTC)
    out = [f"3.{number}" for number in range(OLDEST, now.year - 2010) if released(f"3.{number}") <= now]
    adopted = [minor for minor in out if released(minor) + _ADOPTION <= (cutoff or now)]
    return [*reversed(adopted), *out[len(adopted) :]]
