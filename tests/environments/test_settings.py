"""The user's own index, however it is configured, and however it fails."""

import os

import pytest

from tests.support import packages
from tests.support.index import Index


@pytest.fixture(autouse=True)
def bug(project, index):
    index.history("tiny", "B")
    project.add()


@pytest.mark.parametrize(
    ("env", "file", "text"),
    [
        ({"UV_DEFAULT_INDEX": "{url}"}, "unused", ""),
        ({"PIP_CONFIG_FILE": "pip.conf"}, "pip.conf", "[global]\nindex-url = {url}\n"),
        ({"UV_CONFIG_FILE": "uv.toml"}, "uv.toml", '[[index]]\nurl = "{url}"\ndefault = true\n'),
    ],
)
def test_pips_and_uvs_settings_name_the_index(project, index, env, file, text):
    project.write(file, text.format(url=index.url))
    env = {name: value.format(url=index.url) for name, value in env.items()}
    unreachable = {"HTTPS_PROXY": index.url}  # were the setting ignored, nothing would leave loopback
    project.repro("run", "bug", env={"PIP_INDEX_URL": "", **unreachable, **env})
    assert index.requests and project.ledger()[0]["outcome"] == "reproduced"


def test_find_links_need_no_upload_times(project):
    name, data = packages.wheel("private", "3.0")
    project.write(f"wheels/{name}", data)
    project.add(dependencies=["private"])
    assert project.repro("run", "bug", "--json", env={"PIP_FIND_LINKS": "wheels"}).cell["lock"]["private"] == "3.0"


def test_a_package_can_have_an_index_of_its_own(project):
    nightlies = Index()
    nightlies.add("tiny", "2.0.dev1", "def work(): return 42")
    project.matrix(f"packages:\n  tiny: {{index: {nightlies.url}}}")
    assert project.repro("matrix", "--json").outcomes == {"2.0.dev1": "clean"}
    nightlies.close()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 503}, "503"),
        ({"status": 429}, "429"),
        ({"credentials": "a:b"}, "credentials"),
        ({"delay": 3}, "timed out"),
    ],
)
def test_an_index_that_fails_gives_error_after_bounded_retries(project, index, fault, message):
    index.add("dep", "1.0")
    project.repro("run", "bug")
    vars(index).update(fault, requests=[])
    cell = project.repro("run", "bug", "--with", "dep", "--json", env={"PIP_TIMEOUT": "0.2"}, status=3).cell
    assert cell["outcome"] == "error" and message in cell["detail"]
    assert len(index.requests) < 10 and len(project.ledger()) == 1


def test_an_index_that_is_down_from_the_start_is_an_error(project, index):
    index.close()
    assert "the index failed" in project.repro("matrix", status=3).err


def test_a_passing_failure_is_retried(project, index):
    index.failures = [429, None, 502]
    project.empty_cache()
    assert project.repro("run", "bug", "--json").cell["outcome"] == "reproduced"


@pytest.mark.parametrize("served", [None, b"not the wheel"])
def test_a_file_that_is_gone_or_damaged_is_an_error(project, index, served):
    index.add("tiny", "2.0", f"# {os.urandom(8).hex()}")
    del index.files[name := "tiny-2.0-py3-none-any.whl"]
    index.files.update({name: served} if served else {})
    assert project.repro("run", "bug", "--json", status=3).cell["outcome"] == "error"


def test_an_index_without_upload_times_says_what_to_do(project, index):
    index.dated = False
    assert '"--as-of today"' in project.repro("run", "bug", status=3).out
    project.repro("run", "bug", "--as-of", "today")


def test_credentials_reach_no_output_result_cache_cell_or_build(project, index):
    index.credentials = "me:hunter2"
    leak = "import os; print('found', [value for value in os.environ.values() if 'hunter' in value])"
    index.add("tiny", "2.0", build=f"{leak}; raise SystemExit(1)")
    project.add(body=f"{leak}; raise TypeError('the bug')")
    project.empty_cache()
    signed = {"PIP_INDEX_URL": index.url.replace("://", "://me:hunter2@"), "TOKEN": "hunter2"}
    runs = [project.repro("matrix", "--json", env=signed), project.repro("report", "--format", "html", env=signed)]
    assert runs[0].outcomes == {"1.0": "reproduced", "2.0": "uninstallable"}
    assert all("found []" in each["tail"] for each in project.ledger())
    index.credentials = "me:changed"
    runs.append(project.repro("matrix", "--as-of", "today", env=signed, status=3))
    written = [path for path in project.root.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in written if b"hunter2" in path.read_bytes()] == []
    assert not any("hunter2" in run.out + run.err for run in runs)
