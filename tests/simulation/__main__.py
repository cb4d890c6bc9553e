"""Plays many seeds of the simulation: `python -m tests.simulation 0:500`. It prints the story of each that fails."""

import argparse
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.simulation.forking import Forker
from tests.simulation.play import Simulation
from tests.support.project import ROOT


def seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seeds, help="a seed, or FIRST:END without END")
    parser.add_argument("--source", type=Path, default=ROOT, help="the checkout of the harness to test")
    options = parser.parse_args()
    forker, counts, failed = Forker(options.source), Counter(), []
    with tempfile.TemporaryDirectory() as shared:
        for seed in (seed for each in options.seeds for seed in each):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                played = Simulation(seed, Path(folder).resolve(), forker, Path(shared, "pythons")).play()
            counts += played.counts + Counter(seeds=1)
            failed += [seed] if played.false_claims else []
            print(
                f"seed {seed}:",
                *(["FAILED", *played.story] if played.false_claims else ["ok"]),
                sep="\n  " if played.false_claims else " ",
                flush=True,
            )
    forker.close()
    used = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())), f"in {used:.0f} CPU-seconds")
    print(f"failed: {' '.join(map(str, failed)) or 'none'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
