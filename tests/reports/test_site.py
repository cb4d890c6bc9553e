"""The site in a real browser, from files, with no server."""

import json
import shutil

import msgspec
import pytest

from harness.reports.html.site import write_site
from harness.runs.summary import from_ledger
from harness.spec.project import Project as Opened
from harness.spec.repro import load_repro
from tests.support.index import Index
from tests.support.project import Project
from tests.support.results import TWO_SYMPTOMS, append, history, store

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed; .ci/browser installs it"),
]
AWKWARD = '</script></title><img src=x onerror="document.title=1"> <!-- " & {{ 1 + 1 }}'
WIDE = "uuoo" + "c" * 16 + "B" * 20 + "..f" + "S" * 27 + "c" * 30
# Relative luminance, from 0 for black to 1 for white.
LIGHT = """(colour) => {
    const linear = colour.match(/[\\d.]+/g).map((v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
}"""


@pytest.fixture(scope="module")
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
    values = zip(history(slow, "cBc"), (0.5, 2.0, 0.6), strict=True)
    append(project, [msgspec.structs.replace(each, value=value, baseline=0.5) for each, value in values])
    project.add("unmeasured")
    opened = Opened(project.root)
    return write_site(opened, (from_ledger(opened, each) for each in opened.repros()), folder / "site").parent


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, site):
    """Any error in a page, and any request for something other than a page, fails the test."""
    faults, contexts = [], []

    def visit(address, **device):
        contexts.append(browser.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(f"{site.as_uri()}/{address}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def opened(page, heading):
    page.locator("#cell h2", has_text=heading).wait_for()
    return page.locator("#cell")


def test_the_overview_filters_and_a_filtered_view_has_an_address(visit):
    page = visit("index.html")

    def shown():
        return page.locator(".bug:visible .meta code").all_inner_texts()

    assert shown() == ["wide", "slow", "unmeasured", "odd #é"]
    assert page.locator(".finding").first.inner_text().startswith("Regressed in tiny 1.20, fixed in 1.70")
    page.locator(".chip", has_text="tiny").click()
    page.locator(".chip", has_text="fixed").click()
    assert shown() == ["wide", "slow"]
    page.reload()
    assert shown() == ["wide", "slow"]
    page.fill("[type=search]", "keyerror HUNDRED")
    assert shown() == ["wide"]
    page.locator(".chip", has_text="other").click()
    assert shown() == [] and page.locator(".empty").is_visible()


def test_a_strip_leads_to_a_cell_with_its_evidence(visit):
    page = visit("index.html")
    page.get_by_title("1.70 \N{EN DASH} 1.99: clean").click()
    cell = opened(page, "tiny 1.70: clean")
    assert cell.locator(".earlier tr").all_inner_texts() == ["tiny\t1.69\t→\t1.70", "helper\t2.34\t→\t2.35"]
    assert cell.locator(".command").inner_text() == "repro run wide --release 1.70 --platform linux"
    assert cell.locator(".lock").text_content() == "helper==2.35\nsteady==5\ntiny==1.70"
    page.locator("[aria-current]").press("ArrowLeft")
    cell = opened(page, "tiny 1.69: reproduced, symptom B, a surprise")
    assert cell.locator(".output").inner_text() == "output of 1.69\nKeyError: the second symptom"
    assert page.url.endswith("wide.html#linux/1.69")
    page.keyboard.press("ArrowDown")
    command = opened(page, "tiny 1.69: not tested").locator(".command").inner_text()
    assert command == "repro run wide --release 1.69 --platform windows --python 3.9"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_outcome_is_legible_and_told_apart_without_colour(visit, scheme):
    page = visit("bugs/wide.html", color_scheme=scheme)
    cells = page.locator(".heat tbody tr").first.locator("a")
    glyphs = {"u": "∅", "o": "?", "c": "✓", "B": "A", "S": "B", "f": "≈", ".": ""}
    assert cells.all_inner_texts() == [glyphs[state] for state in WIDE]
    assert page.locator(".heat .change").evaluate_all("(all) => all.map((a) => a.hash)") == [
        "#linux/1.20",
        "#linux/1.70",
    ]

    def light(locator, part):
        return page.evaluate(LIGHT, locator.evaluate(f"(node) => getComputedStyle(node).{part}"))

    def contrast(*lights):
        return (max(lights) + 0.05) / (min(lights) + 0.05)

    assert (light(page.locator("body"), "backgroundColor") < 0.1) == (scheme == "dark")
    fills = {state: light(cells.nth(WIDE.index(state)), "backgroundColor") for state in "cBSfu"}
    for state, fill in fills.items():
        assert contrast(fill, light(cells.nth(WIDE.index(state)), "color")) >= 4.5, state
    assert min(contrast(fills["c"], fills[state]) for state in "BS") >= 3


@pytest.mark.parametrize(
    "address", ["index.html", "bugs/wide.html#linux/1.98", "bugs/slow.html", "bugs/unmeasured.html"]
)
def test_fits_a_phone(visit, address):
    page = visit(address, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    if "#" in address:
        box = page.locator("[aria-current]").bounding_box()
        assert 0 < box["x"] < 360 - box["width"] and box["width"] >= 20


def test_a_strangers_words_stay_text(visit):
    page = visit("index.html")
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="onerror").click()
    cell = opened(page, "other 1.0: reproduced")
    assert page.title() == page.inner_text("h1") == cell.locator(".output").inner_text() == AWKWARD
    assert page.inner_text(".prose p") == AWKWARD and page.locator("img, [href^=javascript]").count() == 0
    assert cell.locator(".command").inner_text() == (
        """repro run 'odd #é' --release 1.0 --platform linux --with 'a<2; os_name != "nt"'"""
    )


def test_values_are_plotted_against_the_bound(visit):
    page = visit("bugs/slow.html")
    assert page.locator(".plot .value").all_text_contents() == [f"{n}\N{MULTIPLICATION SIGN}" for n in (1, 4, 1.2)]
    bound = page.locator("line.bound").bounding_box()["y"]
    assert [each.bounding_box()["y"] < bound for each in page.locator(".plot circle").all()] == [False, True, False]
    page.locator(".plot circle").last.click()
    assert "0.6000" in opened(page, "tiny 1.2: clean").inner_text()
