"""What a suite covers, in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from packaging.version import Version

from harness.planning.plan import Planned
from harness.reports.sentence import counted


def describe_coverage(suite: Sequence[Planned]) -> Iterator[str]:
    """Yield a line for each subject, and one for each of its platforms with the Pythons that are run there."""
    by_subject = defaultdict(list)
    for each in suite:
        by_subject[each.repro.subject].append(each.cell)
    for subject, cells in sorted(by_subject.items()):
        repros, releases = {each.series.repro for each in cells}, {each.release for each in cells}
        counts = (counted(len(own), noun) for own, noun in ((cells, "cell"), (repros, "repro"), (releases, "release")))
        yield f"{subject}: {', '.join(counts)}"
        for platform in dict.fromkeys(each.series.platform for each in cells):
            own = [each.series.python for each in cells if each.series.platform == platform]
            pythons = [*sorted(set(filter(None, own)), key=Version), *(["of its time"] if None in own else [])]
            yield f"  {platform}: {counted(len(own), 'cell')} on Python {', '.join(pythons)}"
