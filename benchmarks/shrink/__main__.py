"""Shrinks the scripts in `scripts/` with `repro shrink` and with pysource-minimize, and prints a table."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import click
from msgspec.structs import replace

from harness.ledger.result import Outcome
from harness.runs.driver import Driver
from harness.runs.single import series_for
from harness.shrinking.release import Counter, Release
from harness.shrinking.shrink import REPLAYS, Shrinking, ShrinkOptions, Shrunk
from harness.shrinking.text import count_lines
from harness.spec.project import Project
from harness.spec.repro import Repro, load_repro

SCRIPTS = {path.stem: path for path in sorted((Path(__file__).parent / "scripts").glob("*.py"))}
HEADING = ("script", "tool", "lines before", "lines after", "runs", "reproduced on bad", "clean on good")


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", nargs=-1, type=click.Choice(list(SCRIPTS)))
@click.option("--compare", is_flag=True, help="Also run pysource-minimize, which must be installed.")
@click.option("--keep", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Write the results here.")
def main(names: tuple[str, ...], compare: bool, keep: Path | None) -> None:
    """Print the table of docs/shrink.md."""
    click.echo(f"| {' | '.join(HEADING)} |\n{'|---' * len(HEADING)}|")
    with tempfile.TemporaryDirectory() as folder, Driver(Project(Path(folder))) as driver:
        for name in names or SCRIPTS:
            repro = load_repro(SCRIPTS[name])
            options = ShrinkOptions(series_for(driver.project.matrix, repro), repro.path)
            ours = Shrinking(driver, repro, options, lambda step, shrunk: None).run()
            rows = {"repro shrink": (ours.source, ours.runs, ours.replays, ours.replays if ours.good else 0)}
            if compare:
                rows["pysource-minimize"] = minimize_elsewhere(driver, repro, options, ours)
            for tool, (source, runs, reproduced, clean) in rows.items():
                held = f"{reproduced} of {REPLAYS} | {clean} of {REPLAYS}"
                click.echo(f"| `{name}` | {tool} | {ours.lines_before} | {count_lines(source)} | {runs} | {held} |")
                if keep:
                    (keep / f"{name}.{tool.replace(' ', '-')}.py").write_text(source, "utf-8")


def minimize_elsewhere(driver: Driver, repro: Repro, options: ShrinkOptions, ours: Shrunk) -> tuple[str, int, int, int]:
    """Return pysource-minimize's script, its runs, and in how many replays it is reproduced and clean.

    It is used as its manual shows, with a check for the symptom alone. It gets the same sandbox and forks.
    """
    from pysource_minimize import minimize

    counter, plain = Counter(), replace(repro, header=replace(repro.header, timeout=10, controls={}))

    def outcome(release: Release, source: str) -> Outcome:
        return release.run(replace(plain, source=source)).finding.verdict.outcome

    with ExitStack() as stack:
        cells = [options.series.at(each) for each in (ours.bad, ours.good) if each]
        bad, good = (
            Release(driver.resources, repro.subject, cell, driver.setups.of(repro, cell), counter, stack)
            for cell in cells
        )
        imports = "\n".join(line for line in repro.source.splitlines() if line.startswith(("import ", "from ")))
        with bad.forking(plain, imports):
            source = minimize(repro.source, lambda text: outcome(bad, text) is Outcome.REPRODUCED)
        runs = counter.total
        reproduced = sum(outcome(bad, source) is Outcome.REPRODUCED for _ in range(REPLAYS))
        return source, runs, reproduced, sum(outcome(good, source) is Outcome.CLEAN for _ in range(REPLAYS))


if __name__ == "__main__":
    main()
