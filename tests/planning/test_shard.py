import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harness.ledger.result import Outcome, Result
from harness.planning.plan import Planned
from harness.planning.shard import Shard, expected_seconds, longest_first, parse_shard, split
from harness.spec.cell import Series
from harness.spec.repro import parse_repro
from tests.support.project import script


def cells(id, releases, subject="tiny", platform="linux"):
    repro = parse_repro(script(subject=subject), Path(f"{id}.py"))
    return [Planned(repro, Series(id, platform).at(f"1.{minor}")) for minor in range(releases)]


def timed(each, seconds, script="edited since", day=1, **fields):
    at = datetime(2025, 1, day, tzinfo=UTC)
    return Result(1, each.cell, Outcome.CLEAN, at, seconds=seconds, script=script, **fields)


def parts(divided):
    return [{each.cell for each in shard} for shard in divided.shards]


@pytest.mark.parametrize("seed", range(25))
def test_shards_cover_the_plan_once_in_balance_whatever_the_order(seed):
    chance = random.Random(seed)
    planned = [each for id in "abc" for each in cells(id, chance.randint(1, 30), chance.choice(["x", "y"]))]
    recorded = [timed(each, chance.uniform(0, 60), day=day) for each in planned for day in (1, 2)]
    count = chance.randint(1, 12)
    divided = split(planned, count, recorded)
    assert sorted(id(each) for shard in divided.shards for each in shard) == sorted(map(id, planned))
    seconds = expected_seconds(planned, recorded)
    loads = [sum(seconds[cell] for cell in part) for part in parts(divided)]
    assert max(loads) <= 1.25 * sum(loads) / count + max(seconds.values())
    chance.shuffle(planned)
    chance.shuffle(recorded)
    again = split(planned, count, recorded)
    assert (again.id, parts(again)) == (divided.id, parts(divided))


def test_a_slow_cell_gets_a_shard_to_itself():
    planned = cells("a", 10)
    recorded = [timed(each, 100 if each is planned[0] else 5) for each in planned]
    assert split(planned, 2, recorded).shards == [planned[:1], planned[1:]]


def test_repros_of_one_release_stay_together_with_its_neighbours():
    divided = split([*cells("a", 9), *cells("b", 9)], 3, [])
    releases = [sorted({cell.release for cell in part}) for part in parts(divided)]
    assert releases == [["1.0", "1.1", "1.2"], ["1.3", "1.4", "1.5"], ["1.6", "1.7", "1.8"]]


def test_cells_that_must_run_are_spread_though_most_are_stored():
    planned = cells("a", 20)
    recorded = [timed(each, 30, each.repro.hash) for each in planned[:16]]
    assert [sum(each in planned[16:] for each in shard) for shard in split(planned, 4, recorded).shards] == [1] * 4
    assert split(planned, 4, recorded, fresh=True).shards[3] == planned[15:]


def test_what_a_split_stored_does_not_move_it():
    planned = cells("a", 10)
    first = split(planned, 2, [])
    stored = [timed(each, 100, each.repro.hash, split=first.id) for each in first.shards[0]]
    assert split(planned, 2, stored) == first


def test_an_untimed_cell_is_taken_to_be_like_its_kind():
    linux, windows, other = cells("a", 3), cells("a", 2, platform="windows"), cells("b", 1)
    recorded = [timed(linux[0], 2), timed(linux[1], 4), timed(windows[0], 90)]
    seconds = expected_seconds([linux[2], windows[1], *other], recorded)
    assert list(seconds.values()) == [4, 91, 5]


def test_the_longest_go_first_and_take_their_release_along():
    a, b = cells("a", 3), cells("b", 3)
    recorded = [timed(each, 50 if each is b[2] else 1) for each in (*a, *b)]
    assert longest_first([*a, *b], recorded) == [b[2], a[2], a[0], b[0], a[1], b[1]]


@pytest.mark.parametrize("text", ["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/2/3", "1/99999", ""])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(ValueError, match="such as 1/4"):
        parse_shard(text)
    assert parse_shard(" 2 / 3") == Shard(2, 3)
