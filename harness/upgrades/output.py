"""Compare what two runs printed, for `--same-output`."""

import math
import re
from itertools import zip_longest

from harness.failures.signature import Signature

_NUMBER = re.compile(r"((?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_SHOWN = 60


def difference(expected: str, actual: str, tolerance: float = 0) -> Signature | None:
    """Describe the first line that differs, if any. Numbers may differ by the relative `tolerance`."""
    if expected == actual:
        return None
    for number, (old, new) in enumerate(zip_longest(expected.split("\n"), actual.split("\n")), 1):
        if old != new and (old is None or new is None or not tolerance or not _close(old, new, tolerance)):
            start = next((at for at, pair in enumerate(zip(old or "", new or "", strict=False)) if len({*pair}) > 1), 0)
            was, now = (_excerpt(each, start) for each in (old, new))
            return Signature("other output", f"line {number} was {was} and is {now}")
    return None


def _close(old: str, new: str, tolerance: float) -> bool:
    """Say whether two lines differ only in close numbers, and in the spaces that align them."""
    before, after = _NUMBER.split(old), _NUMBER.split(new)
    return (
        len(before) == len(after)
        and all(a.split() == b.split() for a, b in zip(before[::2], after[::2], strict=True))
        and all(
            math.isclose(float(a), float(b), rel_tol=tolerance) for a, b in zip(before[1::2], after[1::2], strict=True)
        )
    )


def _excerpt(line: str | None, differs_at: int) -> str:
    if line is None:
        return "absent"
    start = max(0, differs_at - _SHOWN // 2) if len(line) > _SHOWN else 0
    return f'"{"..." * bool(start)}{line[start : start + _SHOWN]}{"..." * (len(line) > start + _SHOWN)}"'
