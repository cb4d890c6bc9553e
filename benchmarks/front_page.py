"""Times each step on the front page of a made-up site of 300 repros by 100 releases, with many gaps, in Chromium.

Run it as `python -m benchmarks.front_page`.
"""

import random
import tempfile
import time
from pathlib import Path

from tests.support.browser import Browser
from tests.support.project import Project
from tests.support.results import store

REPROS, RELEASES = 300, 100
_FILL = """const field = document.querySelector("{}");
field.value = "{}";
field.dispatchEvent(new Event("input", {{bubbles: true}}))"""
STEPS = {
    "ask about a release": _FILL.format("[name=release]", "1.50"),
    "unfold the other bugs": "document.querySelectorAll('#answer details').forEach((each) => { each.open = true })",
    "search for a word": _FILL.format("[type=search]", "thing1"),
    "search for a release": _FILL.format("[type=search]", "1.50"),
    "clear the search": _FILL.format("[type=search]", ""),
    "scroll to the end": "scrollTo(0, document.body.scrollHeight)",
}


def write_site(folder: Path) -> Path:
    project, chance = Project(folder / "project", folder / "cache", None), random.Random(0)
    for number in range(REPROS):
        first, fixed = sorted(chance.sample(range(1, RELEASES), 2))
        project.add(f"bug-{number}", header=f'title = "A bug in Thing{number}"\naffected = [">=1.{first},<1.{fixed}"]')
        states = (chance.choice("..o" + 4 * ("B" if first <= minor < fixed else "c")) for minor in range(RELEASES))
        store(project, "".join(states), f"bug-{number}")
    project.repro("report", "--format", "html")
    return project.root / "site"


def time_steps(site: Path) -> None:
    """Print each step's time until the next frame is drawn, and the CPU time of the page's main thread in it."""
    browser = Browser("chromium")

    def busy() -> float:
        metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    try:
        browser.visit(site, "bugs/bug-0.html")
        browser.driver.execute_cdp_cmd("Performance.enable", {})
        for name, script in {"open the page": "", **STEPS}.items():
            before, start = busy(), time.perf_counter()
            if not script:
                browser.driver.get((site / "index.html").as_uri())
            browser.driver.execute_async_script(f"{script}; requestAnimationFrame(() => setTimeout(arguments[0]))")
            print(f"{name:24}{time.perf_counter() - start:6.2f} s  (CPU {busy() - before:.2f} s)")
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        time_steps(write_site(Path(temporary)))
