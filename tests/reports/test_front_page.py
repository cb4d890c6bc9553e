"""The front page gives the answer of `repro check`, for the packaged repros and for awkward made-up ones."""

import random
from functools import cache

import pytest

from harness.checking import check as checking
from harness.checking.catalogue import Catalogue
from harness.reports.html.site import write_site
from harness.spec.project import Project as Opened
from tests.support.project import Project
from tests.support.results import store

pytestmark = pytest.mark.slow
ASK = """return arguments[0].map(([text, python, platform]) => {
    const { bugs, upgrades } = check({ pins: readPins(text).pins, python, platform });
    const ids = (found) => found.map((each) => each.bug.id);
    return [
        Object.fromEntries(bugs.map((e) => [e.bug.id, [e.affected, e.basis, e.why, e.fix && Object.values(e.fix)]])),
        Object.fromEntries(upgrades.map((e) => [e.subject, [e.to, ids(e.fixes), ids(e.brings)]])),
    ];
})"""
OTHERS = {
    "click": ["8.2.1", "8.3.0rc1", "8.3.1", "8.4.1", "8.5.1"],
    "pydantic": ["1.8.2", "1.10.2", "2.0.3", "2.5.0"],
    "tensorflow": ["1.15.0", "2.4.0"],
    "helper": ["2.0", "2.1", "2.2", "3.0"],
    "steady": ["5", "6"],
}


@pytest.fixture(scope="package")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("front")
    project = Project(folder / "project", folder / "cache", None)
    headers = {
        "wildcard": 'affected = ["==1.2.*", "~=1.4.0", "<=1.1rc1"]\nunknown = ["==1.3"]',
        "axes": 'affected = [{releases = "<1.4", python = ">=3.10"}, {platform = "windows", with = ["helper>=2.1"]}]',
        "undeclared": 'reported = "1.1"',
        "disputed": "",
    }
    for name, header in headers.items():
        project.add(name, header=header, dependencies=["steady<6"] if name == "undeclared" else [])
        store(project, "c.B.BfBc", name)
    store(project, "BBc", "axes", series={"python": "3.9", "platform": "windows"})
    store(project, "BcB", "undeclared", series={"python": "3.9"})
    store(project, "B.c", "disputed", series={"as_of": "today"}, lock="helper==3.0 steady==5")
    opened = Opened(project.root)
    write_site(opened, opened.repros(bundled=True), opened.root / "site")
    return opened


@cache
def questions_and_answers(opened):
    """Random locks, each with a Python and a platform, and what `check` says of them."""
    catalogue, chance, found = Catalogue(opened), random.Random(0), []
    subjects = sorted({repro.subject for repro in catalogue.repros})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checking, "Catalogue", lambda project: catalogue)  # so that the ledger is read once
        for subject in [*subjects, "tiny", "tiny", "ray"] * 15:
            suffix = chance.choice(["", "", "", "", ".0", ".1", "rc1", "rc2", ".dev3", "+cpu", "+mine", "0"])
            pins = {subject: chance.choice(catalogue.releases_of(subject)).partition(".post")[0] + suffix}
            pins |= {name: chance.choice(each) for name, each in OTHERS.items() if chance.random() < 0.7}
            from_git = "{} @ git+https://example.invalid/{}"
            text = "\n".join((from_git if chance.random() < 0.05 else "{}=={}").format(*each) for each in pins.items())
            python, platform = chance.choice(["", "3.7", "3.9", "3.10"]), chance.choice(["", "windows", "cuda"])
            (lock := opened.root / "lock.txt").write_text(text)
            said = checking.check(opened, str(lock), python=python or None, platform=platform or None)
            bugs = {
                bug.repro.id: [
                    bug.last.affected,
                    bug.last.basis,
                    bug.last.why,
                    bug.fix and [bug.fix.release, bug.fix.is_exact],
                ]
                for bug in said.bugs
            }
            upgrades = {each.package: [each.to, list(each.fixes), list(each.brings)] for each in said.upgrades}
            found.append(([text, python, platform], [bugs, upgrades]))
    return found


def test_it_agrees_with_check(browser, opened):
    browser.visit(opened.root / "site", "index.html")
    cases = questions_and_answers(opened)
    for (question, expected), answer in zip(cases, browser.run(ASK, [each for each, _ in cases]), strict=True):
        assert answer == expected, question
    assert {bug[0] for _, (bugs, _) in cases for bug in bugs.values()} == {True, False, None}


def affected_by(opened, pins, **where):
    (opened.root / "lock.txt").write_text(pins)
    found = checking.check(opened, str(opened.root / "lock.txt"), **where)
    return sorted(bug.repro.id for bug in found.bugs if bug.last.affected)


def answered(browser):
    return sorted(each.get_attribute("data-repro") for each in browser.all("#answer [data-affected=true]"))


def test_a_release_that_is_chosen_or_searched_for_gives_checks_list(browser, opened):
    expected = affected_by(opened, "stable-baselines3==2.4.0")
    browser.visit(opened.root / "site", "index.html")
    browser.one("[name=package]").send_keys("stable")
    browser.type("[name=release]", "2.4.0")
    assert answered(browser) == expected
    browser.driver.refresh()
    assert (
        browser.one("#answer [data-repro=sb3-video-overwrite] .badge").get_property("textContent") == "fixed in 2.4.1"
    )
    browser.click(".filters [value=stable-baselines3] + span")
    browser.type("[type=search]", "2.4.0")
    assert sorted(browser.texts(".bug .meta code")) == expected
    browser.type("[name=release]", "latest")
    assert browser.texts("#answer") == ['"latest" is not a version, such as 2.0.0.']


def test_a_pasted_freeze_gives_checks_list_and_names_the_lines_that_it_left_out(browser, opened):
    pins = "# frozen\nRay[tune]==2.4.0 \\\n    --hash=sha256:00\npydantic == 2.5.0\nStable_Baselines3==2.4.0\n"
    browser.visit(opened.root / "site", "index.html#python=3.10")
    browser.click(".asking [value=freeze] + span")
    browser.type("textarea", pins + "torch>=1\n")
    assert answered(browser) == affected_by(opened, pins, python="3.10") and "ray-put-pydantic-2" in answered(browser)
    assert browser.texts("#answer .notice") == ["1 line left out, as no single pin: torch>=1"]
    assert "2.4.0" not in browser.driver.current_url
