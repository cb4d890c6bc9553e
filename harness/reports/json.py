"""Builds the object that `--json` prints. `docs/formats.md` describes it; keys are only ever added."""

from collections.abc import Sequence

import msgspec

from harness.ledger.timeline import Change
from harness.runs.driver import Answer
from harness.runs.summary import Summary
from harness.spec.cell import Series

FORMAT = 1


def render(summaries: Sequence[Summary], **more: object) -> str:
    return dumps(
        cells=[cell_fields(answer, answer in each.surprises) for each in summaries for answer in each.answers],
        changes=[
            change_fields(change, line.via) for each in summaries for line in each.timelines for change in line.changes
        ],
        **more,
    )


def dumps(**fields: object) -> str:
    """Return the fields as one indented object, with the number of the format."""
    return msgspec.json.format(msgspec.json.encode({"format": FORMAT, **fields}), indent=1).decode()


def series_fields(series: Series) -> dict[str, object]:
    return {
        "repro": series.repro,
        "platform": series.platform,
        "requested_python": series.python,
        "with": series.with_,
        "as_of": series.as_of,
        "installed": series.installed,
    }


def cell_fields(answer: Answer, surprise: bool = False) -> dict[str, object]:
    result = answer.result
    return {
        **series_fields(result.cell.series),
        "release": result.cell.release,
        "python": result.python or result.cell.series.python,
        "outcome": result.outcome,
        "detail": result.detail,
        "stored": answer.stored,
        "surprise": surprise,
        "symptom": result.symptom,
        "counts": result.counts,
        "value": result.value,
        "baseline": result.baseline,
        "via": result.via or None,
        "isolated": result.isolated,
        "seconds": result.seconds,
        "peak_memory": result.peak_memory,
        "relaxed": result.relaxed,
        "lock": result.versions,
        "log": answer.log and str(answer.log),
    }


def change_fields(change: Change, via: str = "") -> dict[str, object]:
    return {
        **series_fields(change.series),
        "python": change.series.python,
        "via": via or None,
        "kind": change.kind,
        "before": change.before,
        "after": change.after,
        "between": change.between,
    }
