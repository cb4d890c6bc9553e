"""Keeps, beside the results, the releases that a subject had when it was last run.

Without them, a report made offline could not tell neighbouring releases from ones with untested releases between.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.files import read_text, write_atomically


def known_releases(subject: str, *ledgers: Path | None) -> list[str]:
    found = {}
    for path in (ledger / "releases" / f"{subject}.txt" for ledger in ledgers if ledger):
        for word in read_text(path).split() if path.is_file() else ():
            with suppress(InvalidVersion):  # a conflict marker
                found[word] = Version(word)
    return sorted(found, key=found.__getitem__)


def note_releases(subject: str, ledger: Path, releases: Iterable[str]) -> None:
    known = known_releases(subject, ledger)
    merged = sorted({*known, *(each for each in releases if not Version(each).is_prerelease)}, key=Version)
    if merged != known:
        write_atomically(ledger / "releases" / f"{subject}.txt", "".join(f"{each}\n" for each in merged).encode())
