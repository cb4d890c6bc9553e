"""Keep a pytest test as a repro, and measure which releases it fails on."""

from pathlib import Path

from msgspec.structs import replace

from harness.authoring import header
from harness.authoring.accept import Refused, accept
from harness.authoring.draft import Given
from harness.authoring.from_test import pointer_text
from harness.files import write_atomically
from harness.planning.plan import plan_project
from harness.runs.driver import Driver
from harness.runs.summary import Summary, summarise
from harness.spec.matrix import Suite
from harness.spec.repro import load_repro


def keep_test(
    driver: Driver, test: str, path: Path, given: Given, python: str | None, platform: str | None
) -> tuple[Summary, str, int]:
    """Write the repro, run it on every release and write its `affected`.

    Returns the results, what became of `affected` in words, and the exit status for that.
    """
    assert given.subject
    project = driver.project
    path.parent.mkdir(parents=True, exist_ok=True)  # this folder may be what marks the project's root
    text = pointer_text(driver, test, given.subject, path, given.release, given.with_, python, platform)
    for key, value in (given.settings | ({"conda": given.conda} if given.conda else {})).items():
        text = header.with_key(text, key, value, after=["subject", "reported"]) or text
    write_atomically(path, text.encode())
    where = Suite(python=(python,) if python else (), platforms=(platform,) if platform else ())
    answers = driver.run(plan_project(project, driver.resources.index, [str(path)], None, where))
    try:
        note, status = accept(project, summarise(project, answers)[0]).removeprefix("wrote "), 0
    except Refused as refusal:
        note, status = f"it has no `affected` yet, since {refusal}", refusal.exit_status
    repro = load_repro(path)
    return summarise(project, [replace(each, repro=repro) for each in answers])[0], note, status
