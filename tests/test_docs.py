"""The manual's commands parse, its links lead somewhere, and its examples work."""

import re
import shlex

import click
import pytest

from harness.cli.main import repro
from harness.spec.matrix import load_matrix
from tests.support.project import PYTHON, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_command_has_the_options_that_are_shown(page):
    text = "".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?repro (\w.*)", text, re.MULTILINE):
        name, *words = shlex.split(line.partition(" -- ")[0], comments=True)
        command = repro.get_command(click.Context(repro), name)
        if isinstance(command, click.Group):
            command = command.commands[words[0]]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@each_page
def test_every_link_within_the_project_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target


def test_the_example_matrix_loads(tmp_path):
    (tmp_path / "matrix.yaml").write_text(blocks(ROOT / "docs" / "matrix.md", "yaml")[0])
    assert load_matrix(tmp_path / "matrix.yaml").suites["nightly"][1].python == ("3.11", "3.12")


@pytest.mark.slow
def test_the_example_repro_gives_the_timeline_that_it_expects(real_project):
    real_project.write("repros/group-list.py", blocks(ROOT / "docs" / "repros.md", "python")[0])
    assert "fixed in click 8.0.0" in real_project.repro("matrix", "group-list", "--python", PYTHON).out


def test_every_file_that_the_architecture_names_exists():
    named = re.findall(r"`((?:[\w.]+/)+[a-z_]+\.(?:py|toml))`", (ROOT / "docs" / "architecture.md").read_text("utf-8"))
    assert len(named) > 30
    assert not [name for name in named if not (ROOT / "harness" / name).exists() and not (ROOT / name).exists()]
