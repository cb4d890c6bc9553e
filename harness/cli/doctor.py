"""`repro doctor`."""

import shutil
from contextlib import closing

import click
import psutil

from harness import __version__
from harness.cli import options
from harness.environments.budget import readable
from harness.environments.cache import Cache
from harness.environments.settings import load_settings
from harness.environments.target import host_target
from harness.errors import redact
from harness.platforms.clock import cores
from harness.platforms.registry import Platforms
from harness.platforms.survey import standing
from harness.reports import json
from harness.spec.project import Project


@click.command("doctor")
@click.option("--platform", "names", metavar="NAME", multiple=True, help="Only these; exit 3 if one is missing.")
@options.json
def command(names: tuple[str, ...], as_json: bool) -> int:
    """Show which platforms this machine can run, and what would provide the others."""
    project, settings, host = Project(), load_settings(), host_target()
    with closing(Cache()) as cache:
        platforms = Platforms(project.matrix, cache, folder=project.matrix_path.parent)
        found = [standing(platforms, name) for name in dict.fromkeys(names or project.matrix.platforms)]
        pythons = list(platforms.pythons.installed())
        free = shutil.disk_usage(cache.own_folder()).free
    named = [] if settings.no_index else [*settings.first, settings.default or "PyPI", *settings.extra]
    indexes, memory = [redact(each) for each in (*named, *settings.find_links)], psutil.virtual_memory().total
    if as_json:
        machine = {"os": host.os, "arch": host.arch, "libc": host.libc, "cpus": cores(), "memory": memory}
        room = {"path": str(cache.root), "budget": cache.budget, "free": free}
        click.echo(
            json.dumps(version=__version__, platforms=found, host=machine, pythons=pythons, indexes=indexes, cache=room)
        )
    else:
        ready = [each.name for each in found if each.available]
        width = max(len(each.name) for each in found)
        click.echo(f"this machine can run {', '.join(ready) or 'none of these platforms'}\n")
        for each in found:
            state = click.style("ready  ", fg="green") if each.available else click.style("missing", fg="yellow")
            click.echo(f"  {each.name:{width}}  {state}  {each.detail}")
        click.echo(f"\n  host     {host.os} {host.arch}, {cores()} CPUs, {readable(memory)} of memory")
        click.echo(f"  pythons  {', '.join(pythons)}; others are fetched when needed")
        click.echo(f"  indexes  {', '.join(indexes) or 'none'}")
        click.echo(f"  cache    {cache.root}: a budget of {readable(cache.budget)}, {readable(free)} free on its disk")
    return 3 if names and not all(each.available for each in found) else 0
