"""A dated lock is remembered for only as long as it is true, and no passing fault of an index gets into it."""

from datetime import UTC, datetime, timedelta

import pytest

from harness.environments import page_cache, uv
from harness.errors import HarnessError, Uninstallable
from tests.support import packages

TRUE_LOCK = {"dep": "2.0", "helper": "1.0", "lib": "1.0"}
MAINTENANCE = b"<html><body><a href='/status'>Down for maintenance</a></body></html>"


@pytest.fixture(autouse=True)
def history(index):
    index.add("dep", "1.0")
    index.add("dep", "2.0", requires=["helper"])
    index.add("helper", "1.0")
    index.add("lib", "1.0", requires=["dep"])


def spoil(index, where, answer):
    index.spoil = lambda path, body: (answer(body) if callable(answer) else answer) if where in path else body


def file_id(lock, name):
    return next(pin.file.id for pin in lock.pins if pin.name == name)


@pytest.mark.parametrize(
    ("html", "answer"),
    [
        (False, MAINTENANCE),
        (False, b""),
        (False, lambda body: body[:-30]),
        (True, lambda body: body[:-30]),
        (False, 403),
    ],
)
def test_what_is_no_whole_page_is_an_error_and_leaves_no_trace(commands, index, html, answer):
    index.html = html
    spoil(index, "/simple/helper", answer)
    with pytest.raises(HarnessError, match="the index failed") as raised:
        commands.lock("lib")
    assert not isinstance(raised.value, Uninstallable)
    index.spoil = None
    assert commands.versions("lib") == TRUE_LOCK


@pytest.mark.parametrize("answer", [404, b'{"files": []}', b"<html><body></body></html>"])
def test_a_package_that_seems_absent_is_noted_and_asked_for_again(commands, index, answer):
    spoil(index, "/simple/helper", answer)
    lock = commands.lock("lib")
    assert lock.relaxed == ("dep 2.0 was passed over: it needs helper, which the index does not have",)
    index.spoil = None
    assert commands.versions("lib") == TRUE_LOCK


def test_uninstallable_for_an_absent_package_is_not_remembered(commands, index):
    spoil(index, "/simple/dep", 404)
    with pytest.raises(Uninstallable):
        commands.lock("lib")
    index.spoil, index.status = None, 503
    with pytest.raises(HarnessError, match="503"):
        commands.lock("lib")


def test_a_page_that_lacked_a_release_is_mended_by_the_next_command(commands, index):
    late = index.pages["dep"].pop()
    assert commands.versions("lib")["dep"] == "1.0"
    index.pages["dep"].append(late)
    assert commands.versions("lib") == TRUE_LOCK


def test_a_package_that_vanishes_is_believed_gone_only_after_a_while(commands, index, monkeypatch):
    commands.lock("lib")
    del index.pages["helper"]
    assert commands.versions("lib", retry=True) == TRUE_LOCK
    with pytest.raises(HarnessError, match="lists no files, though it did"):
        commands.lock("lib", cutoff=None)
    monkeypatch.setattr(page_cache, "_REMOVAL_DOUBT", timedelta(0))
    assert commands.versions("lib") == {"dep": "1.0", "lib": "1.0"}


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("answer", [MAINTENANCE, 404, lambda body: body[:-15]])
def test_metadata_that_is_not_the_wheels_is_not_used(commands, index, hashed, answer):
    index.metadata, index.hashed = True, hashed
    spoil(index, ".metadata", answer)
    assert commands.versions("lib") == TRUE_LOCK


@pytest.mark.parametrize("hashed", [True, False])
def test_a_republished_or_removed_file_changes_the_lock(commands, index, hashed):
    index.hashed = hashed
    before = commands.lock("lib")
    index.remove("dep", "2.0")
    index.add("dep", "2.0", "# other content")
    after = commands.lock("lib")
    assert after.versions == {"dep": "2.0", "lib": "1.0"} and file_id(after, "dep") != file_id(before, "dep")
    index.remove("dep", "2.0")
    assert commands.versions("lib")["dep"] == "1.0"


def test_a_wheel_in_find_links_is_known_by_its_content_and_replaces_the_indexs(commands, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    ids = []
    for code in ("a = 1", "a = 2", "a = 1"):
        name, data = packages.wheel("dep", "2.0", code)
        (tmp_path / name).write_bytes(data)
        ids.append(file_id(commands.lock("lib"), "dep"))
    assert ids[0] == ids[2] != ids[1]
    (tmp_path / name).unlink()
    assert commands.versions("lib") == TRUE_LOCK


def test_a_lock_is_recalled_while_the_past_is_unchanged_or_the_index_is_down(commands, index, monkeypatch):
    commands.lock("lib")
    monkeypatch.setattr(uv, "solve", None)
    index.add("dep", "3.0", date=datetime.now(UTC).replace(tzinfo=None).isoformat())
    assert commands.versions("lib") == TRUE_LOCK
    index.close()
    assert commands.versions("lib") == TRUE_LOCK


def test_a_page_is_trusted_for_as_long_as_the_index_says_unless_the_run_is_fresh(commands, index):
    index.headers = {"Cache-Control": "max-age=600"}
    commands.lock("lib")
    index.remove("dep", "2.0")
    index.requests.clear()
    assert commands.versions("lib") == TRUE_LOCK and not index.requests
    assert commands.versions("lib", retry=True)["dep"] == "1.0"


def test_an_unchanged_etag_spares_the_page(commands, index):
    index.headers = {"ETag": '"one"'}
    commands.lock("lib")
    spoil(index, "/simple/", 304)
    assert commands.versions("lib", cutoff=None) == TRUE_LOCK
