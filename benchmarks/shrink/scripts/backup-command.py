# /// script
# dependencies = ["click", "pyyaml"]
#
# [tool.repro]
# title = "The backup command cannot be declared"
# subject = "click"
# reported = "8.1.3"
# releases = ">=8.1.2,<=8.1.3"
# affected = ["==8.1.3"]
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "'multiple' is not valid with 'is_flag'"
# ///
"""A small backup tool, and a test of its commands."""

import fnmatch
import hashlib
import logging
import os
import tarfile
from contextlib import contextmanager
from pathlib import Path

import click
import yaml
from click.testing import CliRunner

log = logging.getLogger("backup")
DEFAULTS = {"exclude": ["*.tmp", "*.pyc"], "keep": 3, "compress": True}
LEVELS = [logging.WARNING, logging.INFO, logging.DEBUG]


class Settings(dict):
    @classmethod
    def read(cls, path):
        settings = cls(DEFAULTS)
        if path and os.path.exists(path):
            with open(path) as file:
                settings.update(yaml.safe_load(file) or {})
        return settings

    def excludes(self, name):
        return any(fnmatch.fnmatch(name, pattern) for pattern in self["exclude"])


def walk(folder, settings):
    for path in sorted(Path(folder).rglob("*")):
        if path.is_file() and not settings.excludes(path.name):
            yield path


def checksum(path):
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while True:
            block = file.read(4096)
            if not block:
                break
            digest.update(block)
    return digest.hexdigest()


@contextmanager
def archive(path, settings):
    partial = str(path) + ".partial"
    tar = tarfile.open(partial, "w:gz" if settings["compress"] else "w")  # noqa: SIM115
    try:
        yield tar
    finally:
        tar.close()
    os.replace(partial, path)


@click.group()
@click.option("--config", type=click.Path(), default="backup.yaml")
@click.option("--verbose", "-v", is_flag=True, multiple=True, default=(), help="Repeat it for more.")
@click.pass_context
def cli(context, config, verbose):
    level = LEVELS[min(len(verbose), len(LEVELS) - 1)]
    logging.basicConfig(level=level)
    context.obj = Settings.read(config)
    click.echo(f"verbosity {len(verbose)}")


@cli.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False))
@click.option("--to", default="archives", show_default=True)
@click.pass_obj
def create(settings, folder, to):
    os.makedirs(to, exist_ok=True)
    target = Path(to, f"{len(os.listdir(to)):04d}.tar")
    with archive(target, settings) as tar:
        for path in walk(folder, settings):
            log.info("adding %s", path)
            tar.add(str(path))
    click.echo(f"{target} {checksum(target)[:12]}")


@cli.command()
@click.argument("folder", type=click.Path(exists=True))
@click.confirmation_option(prompt="Remove the old archives?")
@click.pass_obj
def prune(settings, folder):
    archives = sorted(Path(folder).glob("*.tar"))
    for path in archives[: -settings["keep"]]:
        log.info("removing %s", path)
        path.unlink()
    click.echo(f"kept {min(len(archives), settings['keep'])}")


@cli.command(name="list")
@click.argument("path", type=click.Path(exists=True, dir_okay=False))
def list_files(path):
    with tarfile.open(path) as tar:
        for member in tar.getmembers():
            click.echo(f"{member.size:8} {member.name}")


def make_files():
    os.makedirs("notes/old")
    for name in ("notes/a.txt", "notes/b.tmp", "notes/old/c.txt"):
        Path(name).write_text(name * 20)
    Path("backup.yaml").write_text(yaml.safe_dump({"keep": 2}))


def test_commands():
    runner = CliRunner()
    with runner.isolated_filesystem():
        make_files()
        for _ in range(3):
            result = runner.invoke(cli, ["create", "notes"])
            assert result.exit_code == 0, result.output
        listed = runner.invoke(cli, ["list", "archives/0002.tar"])
        assert "b.tmp" not in listed.output
        result = runner.invoke(cli, ["-v", "-v", "prune", "archives", "--yes"])
        assert "verbosity 2" in result.output, result.output


test_commands()
