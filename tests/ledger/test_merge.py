from contextlib import closing
from datetime import UTC, datetime
from itertools import permutations

import msgspec
import pytest

from harness.environments.cache import Cache
from harness.errors import InputError
from harness.ledger.merge import Merged, merge
from harness.ledger.releases import known_releases, note_releases
from harness.ledger.result import Outcome, Result
from harness.ledger.store import Ledger
from harness.spec.cell import Series


@pytest.fixture
def cache(tmp_path):
    with closing(Cache(tmp_path / "cache")) as cache:
        yield cache


def line(release, outcome=Outcome.CLEAN, day=1, repro="bug"):
    cell = Series(repro, "linux").at(release)
    return msgspec.json.encode(Result(1, cell, outcome, datetime(2025, 1, day, tzinfo=UTC), key=release))


def ledger(folder, *lines, name="bug", end=b"\n"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.jsonl").write_bytes(b"".join(each + end for each in lines))
    return folder


def content(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_any_order_and_any_number_of_times_give_the_same_files(tmp_path, cache):
    sources = [
        ledger(tmp_path / "a", line("1.1", day=2), line("1.0")),
        ledger(tmp_path / "b", b"\xef\xbb\xbf" + line("1.0"), line("1.2"), end=b"\r\n"),
        ledger(tmp_path / "c", line("1.0", repro="second"), line("1.3"), name="renamed"),
    ]
    note_releases("tiny", sources[0], ["1.0", "1.10"])
    note_releases("tiny", sources[1], ["1.0", "1.2"])
    assert merge(sources, tmp_path / "once", cache) == Merged(added=5, total=5, repros=2)
    assert known_releases("tiny", tmp_path / "once") == ["1.0", "1.2", "1.10"]
    for number, order in enumerate(permutations(sources)):
        into = tmp_path / str(number)
        for source in (*order, *order, into):
            last = merge([source], into, cache)
        assert last.added == 0
        assert content(into) == content(tmp_path / "once")


def test_machines_that_disagree_read_as_flaky(tmp_path, cache):
    ledger(tmp_path / "shards" / "1" / "results", line("1.0"))
    ledger(tmp_path / "shards" / "2", line("1.0", Outcome.REPRODUCED, day=2))
    merge([tmp_path / "shards"], tmp_path / "all", cache)
    assert Ledger(tmp_path / "all").find("bug", "1.0").outcome is Outcome.FLAKY


def test_damaged_lines_are_named_and_dropped(tmp_path, cache, caplog):
    into = ledger(tmp_path / "into", b"<<<<<<< HEAD", line("1.0"), b"=======", line("1.0"))
    merge([ledger(tmp_path / "torn", line("1.1"), line("1.2")[:30], line("1.3", Outcome.ERROR))], into, cache)
    assert (into / "bug.jsonl").read_bytes().splitlines() == [line("1.0"), line("1.1")]
    assert "bug.jsonl:2: ignored: not a whole result" in caplog.text


def test_fields_of_a_later_release_are_kept(tmp_path, cache):
    later = line("1.0")[:-1] + b',"novel":1}'
    merge([ledger(tmp_path / "a", later)], tmp_path / "into", cache)
    assert (tmp_path / "into" / "bug.jsonl").read_bytes() == later + b"\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("new.jsonl", line("1.0").replace(b'"format":1', b'"format":2'), "upgrade repro-harness"),
        ("odd.jsonl", line("1.0", repro="../outside"), "cannot be the id"),
        ("notes.txt", b"hello", "not a ledger"),
        ("absent", None, "no such file"),
    ],
)
def test_a_refused_source_changes_nothing(tmp_path, cache, name, text, message):
    if text:
        (tmp_path / name).write_bytes(text)
    with pytest.raises(InputError, match=message):
        merge([ledger(tmp_path / "good", line("1.0")), tmp_path / name], tmp_path / "into", cache)
    assert not (tmp_path / "into").exists()
