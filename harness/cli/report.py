"""The `repro report` command."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from harness.cli import options
from harness.errors import InputError, printable
from harness.reports import json, junit, markdown, terminal
from harness.reports.news import News, Revision, news
from harness.reports.parallel import for_each_summary
from harness.runs.summary import Summary, from_ledger
from harness.spec.project import Project


@click.command("report")
@options.repros
@click.option(
    "--format", "format_", type=click.Choice(["terminal", "html", "markdown", "junit"]), help="[default: terminal]"
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="A file in place of stdout; for html a folder.  [html: site]",
)
@click.option("--since", metavar="REV", help="Say what is new since this git revision of the ledger.")
@click.option(
    "--update",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Rewrite the table of repros between the repro-report markers of a Markdown file.",
)
@click.option(
    "--upgrade",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="With html: add a page for the breaks in this output of `repro upgrade --json`.",
)
@options.results
@options.json
def command(
    names: tuple[str, ...],
    format_: str | None,
    output: Path | None,
    since: str | None,
    update: Path | None,
    upgrade: Path | None,
    results: Path | None,
    as_json: bool,
) -> int:
    """Write up the stored results of repros (by default all). Nothing runs, and no index is asked."""
    if as_json and format_:
        raise click.UsageError("--json is a format of its own, so it does not go with --format")
    if update and (format_ or output or since or as_json):
        raise click.UsageError("--update goes with none of --format, --output, --since and --json")
    if upgrade and format_ != "html":
        raise click.UsageError("--upgrade adds a page to the site, so it needs --format html")
    if results and not results.is_dir():
        raise InputError(f"{results}: no such folder")
    if output and output.exists() and output.is_dir() != (format_ == "html"):
        raise InputError(f"{output}: --output takes a {'folder for html' if format_ == 'html' else 'file'}")
    project = Project(results=results)
    repros = project.repros(names)
    past = Revision(project, since) if since else None
    summaries = (from_ledger(project, repro) for repro in repros)  # one in memory at a time
    heading = f"New since {since}"

    def news_of(summary: Summary) -> News:
        assert past
        return news(summary, past.results(summary.repro))

    if update:
        markdown.update_table(update, summaries)
    elif format_ == "html":
        from harness.reports.html.site import write_site
        from harness.reports.html.upgrade_page import read_upgrade

        breaks = read_upgrade(upgrade) if upgrade else None
        if known := breaks and {name for each in (*breaks.breaks, *breaks.later_breaks) for name in each.known} - {
            each.id for each in repros
        }:
            repros += [each for each in project.repros(bundled=True) if each.id in known]  # the page links to theirs
        click.echo(write_site(project, repros, output or Path("site"), (heading, past) if past else None, breaks))
    elif as_json or format_ == "junit":
        chosen = (news_of(each).summary for each in summaries) if past else summaries
        _write([json.render(list(chosen))] if as_json else junit.render(chosen), output)
    elif format_ == "markdown":
        _write([markdown.render_news(map(news_of, summaries), heading) if past else markdown.render(summaries)], output)
    elif past:
        _write(_spaced(map(_news_block, map(news_of, summaries)), f"nothing is new since {since}"), output)
    else:
        _write(
            _spaced(for_each_summary(terminal.render_one, project, repros), "no repros yet; `repro new` drafts one"),
            output,
        )
    return 0


def _news_block(found: News) -> str:
    lines = "".join(f"\n  {printable(line)}" for line in found.lines)
    return lines and click.style(printable(found.summary.repro.id), bold=True) + lines


def _spaced(blocks: Iterable[str], otherwise: str) -> Iterator[str]:
    """Yield the blocks that are not empty with a blank line between them, or `otherwise` if there is none."""
    blocks = filter(None, blocks)
    yield next(blocks, otherwise)
    yield from (f"\n{block}" for block in blocks)


def _write(parts: Iterable[str], output: Path | None) -> None:
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
    with click.open_file(output or "-", "w", "utf-8") as file:
        for part in parts:
            click.echo(part, file)
