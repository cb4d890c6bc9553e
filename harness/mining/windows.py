"""Searches back from a release with a bug for where the bug began, and says so in a header's words. Pure."""

from collections.abc import Sequence

from msgspec import Struct
from packaging.version import Version

from harness.search.evidence import Evidence, shows


class Span(Struct, frozen=True):
    """Consecutive releases with a bug, by their positions."""

    first: int
    last: int
    clean_before: int | None  # the nearest earlier release that passed, if one is known


def spans(size: int, anchor: int, evidence: Evidence[int]) -> list[Span]:
    """Return the span that ends at `anchor`, which a clean release follows, and another if the newest has the bug."""
    found = [_span_ending_at(anchor, 0, evidence)]
    return [*found, _span_ending_at(size - 1, anchor + 1, evidence)] if shows(evidence, size - 1) else found


def _span_ending_at(last: int, lowest: int, evidence: Evidence[int]) -> Span:
    """Go back in strides that double, then by halving, until two releases in a row cannot tell.

    Old releases often cannot run a newer test at all, and trying each of them would be most of mining's time.
    """
    first, stride = last, 1
    while first > lowest and shows(evidence, outside := max(first - stride, lowest)):
        first, stride = outside, stride * 2
    while first > lowest and first - outside > 1:
        middle = (first + outside) // 2
        first, outside = (middle, outside) if shows(evidence, middle) else (first, middle)
    if first - 2 >= lowest and shows(evidence, first - 1) is None and shows(evidence, first - 2):
        earlier = _span_ending_at(first - 2, lowest, evidence)
        return Span(earlier.first, last, earlier.clean_before)
    decided = [at for at, shown in evidence.items() if shown is not None and at < first]
    return Span(first, last, max(decided) if decided and not evidence[max(decided)] else None)


def affected(found: Sequence[Span], versions: Sequence[str]) -> list[str]:
    """Return the header's `affected`. It has a lower end only where an earlier release really passed."""
    entries = []
    for span in found:
        start = f">={versions[span.first]}" if span.clean_before is not None else ""
        end = _below(versions, span.last + 1) if span.last + 1 < len(versions) else ""
        entries.append(",".join(filter(None, (start, end))))
    return entries


def unknown(found: Sequence[Span], versions: Sequence[str]) -> list[str]:
    """Return the header's `unknown`: the releases before each span that were not shown to be clean."""
    entries = []
    for span in found:
        if span.clean_before is None:
            entries.append(_below(versions, span.first))
        elif span.clean_before + 1 < span.first:
            entries.append(f">{versions[span.clean_before]},{_below(versions, span.first)}")
    return entries


def _below(versions: Sequence[str], at: int) -> str:
    """Return the range below a release. `<1.0` would leave out 1.0's own pre-releases."""
    earlier = Version(versions[at - 1]) if at else None
    is_own = earlier and earlier.is_prerelease and earlier.release == Version(versions[at]).release
    return f"<={versions[at - 1]}" if is_own else f"<{versions[at]}"
