import logging

import pytest

from harness.environments.cache import Cache
from harness.errors import InputError
from harness.ledger.result import Result, combined
from harness.ledger.store import Ledger
from tests.support.project import ROOT

LINE = (
    '{{"format":{format},"cell":{{"series":{{"repro":"bug","platform":"linux"}},"release":"{release}"}},'
    '"outcome":"{outcome}","at":"2025-01-0{day}T00:00:00Z","script":"s","key":"k{release}"}}'
)


def line(release="1.0", outcome="clean", format=1, day=1):
    return LINE.format(**locals())


@pytest.fixture
def ledger(tmp_path):
    def holding(text, encoding="utf-8"):
        (tmp_path / "bug.jsonl").write_bytes(text.encode(encoding))
        return Ledger(tmp_path, cache=Cache(tmp_path / "cache"))

    return holding


def releases(ledger):
    return [each.cell.release for each in ledger.read("bug")]


def test_damage_is_reported_by_line_and_costs_no_other_result(ledger, caplog):
    lines = [line("1"), "<<<<<<< HEAD", line("2"), "=======", line("3"), ">>>>>>> other", line("4")[:40]]
    damaged = ledger("\n".join(lines))
    with caplog.at_level(logging.WARNING):
        assert releases(damaged) == ["1", "2", "3"]
    assert [message.partition("bug.jsonl:")[2][:26] for message in caplog.messages] == [
        *(f"{number}: ignored: a git conflict" for number in (2, 4, 6)),
        "7: ignored: not a whole re",
    ]
    damaged.append("bug", [line("5").encode()])
    assert releases(damaged) == ["1", "2", "3", "5"]


def test_a_ledger_saved_on_windows_reads_the_same(ledger):
    assert releases(ledger(f"{line('1')}\r\n\r\n{line('2')}\r\n", "utf-8-sig")) == ["1", "2"]


@pytest.mark.parametrize("newer", [line(format=2), '{"format": 2, "all": "different"}'])
def test_a_newer_format_is_refused_untouched(ledger, newer):
    result = next(ledger(line()).read("bug"))
    refused = ledger(newer)
    with pytest.raises(InputError, match=r"bug\.jsonl:1: this result has format 2"):
        refused.add(result)
    assert refused.path("bug").read_text() == newer


@pytest.mark.parametrize(
    ("outcomes", "read_as"),
    [
        ("clean reproduced", "flaky"),
        ("clean clean", "clean"),
        ("reproduced other", "reproduced"),
        ("flaky clean", "flaky"),
    ],
)
def test_results_under_one_key_are_read_together(ledger, outcomes, read_as):
    lines = [line(outcome=outcome, day=day) for day, outcome in enumerate(outcomes.split(), 1)]
    results = list(ledger("\n".join(lines)).read("bug"))
    assert combined(results).outcome == combined(results[::-1]).outcome == read_as


def test_the_committed_ledger_opens_whole(caplog):
    committed = Ledger(ROOT / "results")
    for path in committed.folder.glob("*.jsonl"):
        results = list(committed.read(path.stem))
        assert len(results) == len(path.read_bytes().splitlines()) and isinstance(results[0], Result)
        assert any((ROOT / "repros").rglob(f"{path.stem}.py"))
    assert not caplog.messages
