"""Describe what a release offers to programs: flags, JSON keys and `harness.api`.

`format1/surface.json` is what these functions gave for the release that wrote format 1.
"""

import inspect

import click
import msgspec

from harness import api
from harness.cli.main import repro


def flags(command=repro, prefix=""):
    """Return "command --option" for every option of every command."""
    found = {f"{prefix}{name}" for each in command.params if isinstance(each, click.Option) for name in each.opts}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= {prefix + name, *flags(command.get_command(context, name), f"{prefix}{name} ")}
    return found


def api_names():
    """Return the exported names, their fields and properties, and each call's parameters with position and default."""
    found = set(api.__all__)
    for name in api.__all__:
        kind = getattr(api, name)
        found |= {f"{name}.{each}" for each in vars(kind) if not each.startswith("_")}
        if issubclass(kind, msgspec.Struct):
            found |= {f"{name}.{each}@{at}" for at, each in enumerate(kind.__struct_fields__)}
    for name, method in inspect.getmembers(api.Harness, inspect.isfunction):
        for at, each in enumerate(inspect.signature(method).parameters.values()):
            position = "keyword" if each.kind is each.KEYWORD_ONLY else at
            default = "" if each.default is each.empty else f"={each.default!r}"
            found.add(f"Harness.{name}({each.name}@{position}{default})")
    return found


def _keys(value, prefix):
    if isinstance(value, list):
        return {key for each in value for key in _keys(each, prefix)}
    if not isinstance(value, dict) or prefix.endswith(".lock"):
        return set()
    return {key for name, each in value.items() for key in (f"{prefix}.{name}", *_keys(each, f"{prefix}.{name}"))}


def json_keys(project, index):
    """Run each command that prints JSON on a small history, and return the paths of its keys."""
    index.history("tiny", "cBc")
    project.add(header='reported = "1.1"\naffected = ["==1.1"]')
    project.write("good.txt", "tiny==1.0\n")
    project.write("bad.txt", "tiny==1.1\n")
    commands = [
        ("run", "bug"),
        ("matrix", "bug"),
        ("bisect", "bug"),
        ("list",),
        ("check", "bad.txt", "--to", "good.txt"),
        ("upgrade", "good.txt", "bad.txt", "--", "python", "-c", "import tiny; tiny.work()"),
    ]
    return {key for name, *args in commands for key in _keys(project.repro(name, "--json", *args).json, name)}
