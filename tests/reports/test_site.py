"""The pages of repros and of an upgrade in real browsers, from files, with no server."""

import json
import shlex
from itertools import pairwise

import msgspec
import pytest

from harness.spec.repro import load_repro
from tests.support.index import Index
from tests.support.project import Project
from tests.support.results import TWO_SYMPTOMS, append, history, store

pytestmark = pytest.mark.slow
AWKWARD = '</script></title><img src=x onerror="document.title=1"> <!-- " & {{ 1 + 1 }}'
WIDE = "uuoo" + "c" * 16 + "B" * 20 + "..f" + "S" * 27 + "c" * 30
VALUES = (0.5, 2.0, 2.1, 1.9, 2.2, 2.0, 2.05, 0.6)
POINTER = f"""affected = ["<1.3"]
unknown = ["<1.1"]
[tool.repro.pytest]
tests = ["tests/test_a.py::test_b"]
repository = "https://example.invalid/tiny"
commit = "{"ab" * 20}"
"""
UPGRADE = {
    "breaks": [
        {
            "culprits": [
                {"package": "tiny", "last_good": "1.19", "first_bad": "1.20", "between": [], "changelog": "https://x/c"}
            ],
            "tests": ["tests/test_a.py::test_b"],
            "failure": AWKWARD,
            "known": ["wide"],
            "place": "app.py:3",
        },
        {"culprits": [{"package": "gone", "last_good": "2.0", "first_bad": None, "changelog": "javascript:alert(1)"}]},
    ],
    "unexplained": ["tests/test_a.py::test_c"],
    "pins": ["tiny==1.19", "gone==2.0"],
}
# The relative luminance of a computed colour, from 0 for black to 1 for white.
LIGHT = """const colour = getComputedStyle(arguments[0])[arguments[1]];
    const linear = colour.match(/[\\d.]+/g).map((v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];"""


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    folder, index = tmp_path_factory.mktemp("site"), Index()
    index.close()
    project = Project(folder / "project", folder / "cache", index)
    project.add("wide", header='title = "A hundred releases"\naffected = [">=1.20,<1.69"]', symptom=TWO_SYMPTOMS)
    store(project, WIDE, "wide")
    store(project, "cc.c", "wide", series={"platform": "windows", "python": "3.9"}, fingerprint={"via": "wine"})
    header = f'title = {json.dumps(AWKWARD)}\nsource = "javascript:alert(1)"'
    project.add("odd #é", f"'''{AWKWARD}'''\n", header=header, subject="other")
    store(project, "B", "odd #é", series={"with_": ('a<2; os_name != "nt"',)}, detail=AWKWARD, tail=AWKWARD)
    slow = load_repro(project.add("slow", symptom="value = 'took (.*)'\nabove = 2\nbaseline = '1.0'"))
    values = zip(history(slow, "cBBB" + "." * 20 + "BBBc"), VALUES, strict=True)
    append(project, [msgspec.structs.replace(each, value=value, baseline=0.5) for each, value in values])
    project.add("unmeasured")
    project.add("gpu")
    store(project, "B", "gpu", series={"platform": "cuda"}, here=True)
    mined = history(load_repro(project.add("mined", "", header=POINTER)), ".Boc")
    locks = [" ".join(f"dep{number}=={at}" for number in range(24)) for at in range(3)]
    append(project, [msgspec.structs.replace(each, lock=lock) for each, lock in zip(mined, locks, strict=True)])
    project.add("dated", header='affected = [{releases = "<1.1", with = ["helper>=2"]}]')
    for day, states in enumerate(["B", "Bc"], 1):
        store(project, states, "dated", series={"as_of": f"2025-01-0{day}", "with_": ("a-long-name-of-a-package",)})
    project.write("upgrade.json", json.dumps(UPGRADE))
    project.repro("report", "--format", "html", "--upgrade", "upgrade.json")
    return project.root / "site"


def shown(browser):
    return browser.texts(".bug .meta code")


def opened(browser, heading):
    browser.wait_for("#cell h2", heading)


def test_the_list_filters_and_a_filtered_view_has_an_address(browser, site):
    browser.visit(site, "index.html")
    assert shown(browser) == ["wide", "dated", "gpu", "slow", "mined", "unmeasured", "odd #é"]
    assert browser.texts(".finding")[0].startswith("Regressed in tiny 1.20, fixed in 1.70")
    for chosen in ("tiny", "fixed", "written"):
        browser.click(f".filters [value={chosen}] + span")
    assert shown(browser) == ["wide", "dated", "slow"]
    browser.driver.refresh()
    assert shown(browser) == ["wide", "dated", "slow"]
    browser.type("[type=search]", "keyerror HUNDRED")
    assert shown(browser) == ["wide"]
    browser.click(".filters [value=other] + span")
    assert shown(browser) == [] and browser.texts(".empty")


def test_a_strip_leads_to_a_cell_with_its_evidence(browser, site):
    from selenium.webdriver import Keys

    browser.visit(site, "index.html")
    browser.wait_for(".series", "linux")
    browser.click('[title="1.70 \N{EN DASH} 1.99: clean"]')
    opened(browser, "tiny 1.70: clean")
    assert browser.texts(".earlier tr") == ["tiny 1.69 → 1.70", "helper 2.34 → 2.35"]
    assert browser.texts(".command") == ["repro run wide --release 1.70 --platform linux"]
    assert browser.one(".lock").get_property("textContent") == "helper==2.35\nsteady==5\ntiny==1.70"
    browser.one("[aria-current]").send_keys(Keys.LEFT)
    opened(browser, "tiny 1.69: reproduced, symptom B, a surprise")
    assert browser.texts(".output") == ["output of 1.69 KeyError: the second symptom"]
    assert browser.driver.current_url.endswith("wide.html#linux/1.69")
    browser.one("[aria-current]").send_keys(Keys.DOWN)
    opened(browser, "tiny 1.69: not tested")
    assert browser.texts(".command") == ["repro run wide --release 1.69 --platform windows --python 3.9"]


def test_a_cell_that_ran_in_place_has_a_command_with_its_release_and_platform(browser, site):
    browser.visit(site, "bugs/gpu.html")
    assert browser.texts(".command") == ["repro run gpu --release 1.0 --platform cuda"]


def test_a_link_to_a_missing_cell_says_so(browser, site):
    browser.visit(site, "bugs/wide.html#linux/7.7")
    assert browser.texts("#cell") == ["This page has no cell linux/7.7. Choose one of those above."]
    assert browser.all("[aria-current]") == []


@pytest.mark.parametrize(("release", "kind"), [("1.1", "later"), ("1.2", "across"), ("1.3", "earlier")])
def test_all_differences_between_the_decided_ends_of_a_change_are_shown(browser, site, release, kind):
    browser.visit(site, f"bugs/mined.html#linux/{release}")
    assert sorted(browser.texts(f".{kind} tr")) == sorted(f"dep{number} 0 → 2" for number in range(24))
    assert browser.boxes(f".{kind} tr")[-1]["bottom"] <= browser.boxes(f".{kind}")[0]["bottom"]


def test_a_pointer_shows_its_tests_and_that_its_start_is_not_known(browser, site):
    browser.visit(site, "bugs/mined.html")
    assert browser.texts(".finding") == ["Fixed after tiny 1.1 and by 1.3; present since at least 1.1"]
    assert browser.texts(".tests li") == ["tests/test_a.py::test_b"]


def test_a_bug_has_one_verdict_and_rows_with_whole_names(browser, site):
    browser.visit(site, "bugs/dated.html", width=360)
    assert browser.texts(".badge") == ["fixed"] and browser.texts(".finding")[0].startswith("Fixed in tiny 1.1")
    assert browser.texts(".heat tbody th") == ["as of 2025-01-01 helper 2.0", "as of 2025-01-02 helper 2.0"]
    assert all(each.get_property("scrollWidth") <= each.get_property("clientWidth") for each in browser.all("tbody th"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_outcome_is_legible_and_told_apart_without_colour(browser, site, scheme, request):
    browser.visit(site, "bugs/wide.html")
    if browser.engine == "chromium":
        emulate = browser.driver.execute_cdp_cmd
        emulate("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        request.addfinalizer(lambda: emulate("Emulation.setEmulatedMedia", {}))
    elif scheme == "dark":
        pytest.skip("a running Firefox cannot be told to prefer dark")
    row = ".heat tbody tr:first-child a"
    glyphs = {"u": "∅", "o": "?", "c": "✓", "B": "A", "S": "B", "f": "≈", ".": ""}
    assert browser.texts(row) == [glyphs[state] for state in WIDE]
    assert [each.get_property("hash") for each in browser.all(".heat .change")] == ["#linux/1.20", "#linux/1.70"]

    def contrast(*lights):
        return (max(lights) + 0.05) / (min(lights) + 0.05)

    cells = browser.all(row)
    assert (browser.run(LIGHT, browser.one("body"), "backgroundColor") < 0.1) == (scheme == "dark")
    fills = {state: browser.run(LIGHT, cells[WIDE.index(state)], "backgroundColor") for state in "cBSfu"}
    for state, fill in fills.items():
        assert contrast(fill, browser.run(LIGHT, cells[WIDE.index(state)], "color")) >= 4.5, state
    assert min(contrast(fills["c"], fills[state]) for state in "BS") >= 3


@pytest.mark.parametrize(
    ("address", "in_view"),
    [
        ("index.html#package=tiny&release=1.21", []),
        ("upgrade.html", []),
        ("bugs/unmeasured.html", []),
        ("bugs/wide.html#linux/1.98", ["1.98"]),
        ("bugs/wide.html", ["1.69", "1.70"]),
        ("bugs/slow.html", ["1.26", "1.27"]),
    ],
)
def test_fits_a_phone_with_the_latest_change_in_view(browser, site, address, in_view):
    browser.visit(site, address, width=360, height=700)
    assert browser.run("return document.documentElement.scrollWidth") <= 360
    for release in in_view:
        (cell,), names = browser.boxes(f'.heat [href="#linux/{release}"]'), browser.boxes(".heat tbody th")[0]
        assert names["right"] <= cell["left"] and cell["right"] <= 346 and cell["width"] >= 20


def test_a_strangers_words_stay_text(browser, site):
    browser.visit(site, "index.html#package=other&release=1.0")
    assert browser.all("img") == []
    browser.click("#answer a")
    opened(browser, "other 1.0: reproduced")
    assert [browser.driver.title, *browser.texts("h1, .output, .prose p")] == [AWKWARD] * 4
    assert browser.all("img, [href^=javascript]") == []
    assert browser.texts(".command") == [
        """repro run 'odd #é' --release 1.0 --platform linux --with 'a<2; os_name != "nt"'"""
    ]


@pytest.mark.parametrize("width", [360, 1280])
def test_each_point_of_a_plot_has_its_release_and_value(browser, site, width):
    browser.visit(site, "bugs/slow.html", width=width)
    assert browser.texts(".plot .value") == [f"{2 * each:g}\N{MULTIPLICATION SIGN}" for each in VALUES]
    assert browser.texts(".plot .release") == [f"1.{minor}" for minor in (0, 1, 2, 3, 24, 25, 26, 27)]
    for kind in ("value", "release"):
        assert all(one["right"] <= other["left"] for one, other in pairwise(browser.boxes(f".plot .{kind}")))
    bound = browser.boxes("line.bound")[0]["y"]
    assert [each["y"] < bound for each in browser.boxes(".plot circle")] == [each > 1 for each in VALUES]
    browser.click('.plot [href$="1.27"] circle')
    opened(browser, "tiny 1.27: clean")
    assert "0.6000" in browser.texts("#cell dd")


def test_an_upgrades_page_lists_each_break_and_links_to_its_known_bug(browser, site):
    browser.visit(site, "upgrade.html")
    assert browser.texts("h1, .break h2") == ["The upgrade has 2 breaks", "tiny 1.20", "removing gone"]
    assert browser.texts("pre") == [AWKWARD, "tiny==1.19 gone==2.0"] and "app.py:3" in browser.texts(".break code")
    assert browser.texts(".tests li") == ["tests/test_a.py::test_b", "tests/test_a.py::test_c"]
    assert browser.all("img, [href^=javascript]") == []
    browser.click('.break [href^="bugs/"]')
    browser.wait_for("h1", "A hundred releases")


def test_a_copied_command_runs_its_cell_again(browser, project, index):
    from selenium.webdriver import Keys

    index.history("tiny", "Bc")
    index.history("extra", "c")
    project.add("a bug")
    project.repro("matrix", "--with", "extra<2")
    project.repro("report", "--format", "html")
    browser.visit(project.root / "site", "bugs/a%20bug.html")
    browser.click("#cell .command + button")
    browser.wait_for("#cell button", "Copied")
    browser.visit(project.root / "site", "index.html#given=freeze")
    browser.one("textarea").send_keys(Keys.CONTROL, "v")
    program, *words = shlex.split(browser.one("textarea").get_property("value"))
    cell = project.repro(*words, "--json").cell
    assert (program, cell["release"], cell["with"], cell["outcome"]) == ("repro", "1.0", ["extra<2"], "reproduced")
