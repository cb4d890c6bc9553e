import socket
import sys

import pytest
from docker.errors import BuildError

from harness.platforms.base import Limits
from harness.platforms.engine import build_with_buildkit, image_tag, needs_buildkit
from harness.platforms.gpus import Gpu
from harness.platforms.image import host_config


def test_a_built_image_is_named_by_what_goes_into_it(tmp_path):
    dockerfile = tmp_path / "My OS.Dockerfile"
    dockerfile.write_text("FROM base\nCOPY ./used.sh /\n")
    tags = []
    for name, text in (("used.sh", "1"), ("unused.sh", "1"), ("used.sh", "2")):
        (tmp_path / name).write_text(text)
        tags.append(image_tag(None, dockerfile))
    assert tags[0].startswith("repro-harness/my-os:")
    assert tags[0] == tags[1] != tags[2] != image_tag("other-base", dockerfile)


def test_the_engine_is_asked_only_for_limits_that_it_has_and_for_the_trials_own_gpus():
    limits, card = Limits(memory=2**30), Gpu("GPU-1", "card", "9.0", "580", "13.0")
    able = host_config({"OSType": "linux", "MemoryLimit": True, "PidsLimit": True}, limits, [card])
    assert able["mem_limit"] > limits.memory and able["pids_limit"] > limits.processes
    assert [each["DeviceIDs"] for each in able["device_requests"]] == [["GPU-1"]]
    assert not {"mem_limit", "pids_limit", "device_requests"} & host_config({"OSType": "linux"}, limits, []).keys()


@pytest.mark.slow
def test_an_edited_dockerfile_is_another_image_and_another_result(imaged, index):
    from tests.platforms.podman import BASE

    index.history("tiny", "c")
    imaged.matrix(f"platforms:\n  own: {{ build: os, image: '{BASE}' }}")
    imaged.add(body="print(open('/edition').read())")
    for edition in ("first", "second"):
        imaged.write("os/Dockerfile", f'ARG BASE\nFROM $BASE\nRUN echo {edition} > /edition\nENTRYPOINT ["false"]\n')
        assert not imaged.repro("matrix", "--platform", "own", "--json").cell["stored"]
    assert [each["tail"] for each in imaged.ledger()] == ["first", "second"]
    assert len({each["fingerprint"]["image"] for each in imaged.ledger()}) == 2


@pytest.mark.slow
def test_wheels_are_chosen_for_the_images_libc_and_shared_memory_is_as_asked(imaged, index):
    from tests.platforms.podman import BASE

    for glibc in (17, 28, 36):
        index.add("tiny", "1.0", f"GLIBC = {glibc}", tag=f"py3-none-manylinux_2_{glibc}_x86_64", date="2024-01-01")
    imaged.write("os/getconf", "#!/bin/sh\necho glibc 2.31\n").chmod(0o755)
    imaged.write("os/Dockerfile", f"FROM {BASE}\nCOPY getconf /usr/bin/\n")
    imaged.matrix("platforms:\n  old: { build: os }")
    body = "import shutil, tiny\nprint(tiny.GLIBC, shutil.disk_usage('/dev/shm').total // 2**20)"
    imaged.add(body=body, header='shared-memory = "300MiB"')
    imaged.repro("run", "bug", "--platform", "old")
    assert imaged.ledger()[0]["tail"] == "28 300"


@pytest.mark.slow
def test_an_image_that_cannot_be_pulled_is_skipped(imaged, index):
    index.history("tiny", "c")
    imaged.add()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        name = f"127.0.0.1:{closed.getsockname()[1]}/absent:1"
        imaged.matrix(f"platforms:\n  absent: {{ image: '{name}' }}")
        cell = imaged.repro("run", "bug", "--platform", "absent", "--json", status=3).cell
    assert cell["outcome"] == "skipped" and f"docker pull {name}" in cell["detail"]


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("RUN --mount=type=cache,target=/a true", True),
        ("run \\\n  --network=none true", True),
        ("COPY --from=a --chmod=755 b /", True),
        ("RUN <<EOF\ntrue\nEOF", True),
        ("RUN apt-get install --yes a\nCOPY --from=a b /\n# RUN --mount", False),
    ],
)
def test_buildkits_syntax_is_recognised(line, needs):
    assert needs_buildkit(f"FROM base\n{line}\n") == needs


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for docker is a shell script")
def test_a_failed_buildkit_build_shows_its_command_and_its_log(tmp_path, monkeypatch):
    (tmp_path / "docker").write_text('#!/bin/sh\necho "$@" >&2\nexit 1\n')
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BuildError) as failure:
        build_with_buildkit("own:1", {"BASE": "a b"}, tmp_path / "Dockerfile")
    (said,) = failure.value.build_log
    assert "buildx build" in said["stream"] and "--load" in said["stream"]
    assert said["stream"].endswith(f"--tag own:1 --file {tmp_path}/Dockerfile --build-arg=BASE=a b {tmp_path}\n")


@pytest.mark.slow
def test_a_build_can_mount_a_file(imaged, index):
    from tests.platforms.podman import BASE

    index.history("tiny", "c")
    imaged.matrix("platforms:\n  own: { build: os }")
    imaged.write("os/Dockerfile", f"FROM {BASE}\nRUN --mount=type=bind,source=note,target=/note cp /note /edition\n")
    imaged.write("os/note", "mounted")
    imaged.add(body="print(open('/edition').read())")
    imaged.repro("run", "bug", "--platform", "own")
    assert imaged.ledger()[0]["tail"] == "mounted"
