"""Made-up results, for tests of what reads a ledger."""

from datetime import UTC, datetime, timedelta

import msgspec

from harness.ledger.result import FORMAT, Outcome, Result
from harness.runs.summary import from_ledger
from harness.spec.cell import Series
from harness.spec.project import Project
from harness.spec.repro import load_repro

STATES = {
    "c": (Outcome.CLEAN, None, ""),
    "B": (Outcome.REPRODUCED, 0, "TypeError: the bug"),
    "S": (Outcome.REPRODUCED, 1, "KeyError: the second symptom"),
    "o": (Outcome.OTHER, None, "OSError: something else"),
    "f": (Outcome.FLAKY, None, "1 reproduced, 2 clean"),
    "u": (Outcome.UNINSTALLABLE, None, "no wheel"),
}
TWO_SYMPTOMS = 'raises = "TypeError"\n[[tool.repro.symptom]]\nraises = "KeyError"'


def history(repro, states, *, day=0, series=None, **fields):
    """Results for releases 1.0, 1.1, ... by the letters of STATES; a dot leaves a release untested."""
    where = Series(repro.id, **{"platform": "linux", **(series or {})})
    found = []
    for minor, state in enumerate(states):
        if state != ".":
            outcome, symptom, detail = STATES[state]
            usual = {
                "detail": detail,
                "symptom": symptom,
                "counts": {"reproduced": 1, "clean": 2} if state == "f" else None,
                "python": f"{where.python or '3.11'}.7",
                "script": repro.hash,
                "key": f"{where}-{minor}-{day}",
                "lock": f"helper==2.{minor // 2} steady==5 {repro.subject}==1.{minor}",
                "tail": f"output of 1.{minor}\n{detail}",
            }
            at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=day)
            found.append(Result(FORMAT, where.at(f"1.{minor}"), outcome, at, **usual | fields))
    return found


def store(project, states, id="bug", **options):
    """Into the ledger of a `project` fixture that has this repro."""
    repro = load_repro(project.root / "repros" / f"{id}.py")
    append(project, history(repro, states, **options))
    known = project.root / "results" / "releases" / f"{repro.subject}.txt"
    count = max(len(states), len(known.read_text().split()) if known.exists() else 0)
    project.write(known, "".join(f"1.{minor}\n" for minor in range(count)))


def append(project, results):
    (project.root / "results").mkdir(exist_ok=True)
    with (project.root / "results" / f"{results[0].cell.series.repro}.jsonl").open("ab") as file:
        file.write(msgspec.json.Encoder().encode_lines(results))


def summary(project, id="bug"):
    opened = Project(project.root)
    return from_ledger(opened, opened.repro(id))
