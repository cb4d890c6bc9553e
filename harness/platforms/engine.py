"""Docker or Podman, through the Docker API: what it can do, its images, and containers that never outlive us."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

import docker
from docker.errors import BuildError, DockerException, NotFound
from docker.types import LogConfig, Mount

from harness import files
from harness.environments.cache import Cache
from harness.errors import HarnessError, Unavailable
from harness.platforms import reaper

log = logging.getLogger(__name__)

_BUILDKIT = re.compile(
    r"""(?imx) ^\#\s*syntax\s*=
    | ^\s*RUN\s+--
    | ^\s*(?:COPY|ADD)\s+(?:--\S+\s+)*--(?:link|chmod|parents|exclude|checksum|keep-git-dir|unpack)\b
    | ^\s*(?:RUN|COPY|ADD)\s.*<<-?["']?\w
    | \$\{?(?:BUILD|TARGET)(?:PLATFORM|OS|ARCH|VARIANT)\b"""
)
_GROUP = "`sudo usermod -aG docker $USER`"
_REMEDY = (
    "start Docker, or `sudo apt-get install podman; systemctl --user start podman.socket; "
    "export DOCKER_HOST=unix://$XDG_RUNTIME_DIR/podman/podman.sock`"
)


class Engine:
    """A connection to the container engine. Making one raises Unavailable if none answers."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        try:
            self._client = docker.from_env(timeout=600, max_pool_size=64)
            self.info: dict[str, Any] = self._client.info()
        except (DockerException, OSError) as error:
            at = os.environ.get("DOCKER_HOST") or "its default address"
            if "Permission denied" in str(error):
                raise Unavailable(f"the container engine at {at} refuses you; {_GROUP} lets you in") from None
            raise Unavailable(f"no container engine answers at {at}; {_REMEDY}") from None
        self.api = self._client.api
        self.rootless = any("rootless" in option for option in self.info.get("SecurityOptions") or ())

    def find(self, name: str) -> dict[str, Any] | None:
        with translated(), suppress(NotFound):
            return dict(self._client.images.get(name).attrs)
        return None

    def image(self, name: str | None, dockerfile: Path | None) -> dict[str, Any]:
        """Return an image's description, pulling or building it first if need be, or raise Unavailable.

        With both arguments, `name` is the Dockerfile's BASE.
        """
        tag = image_tag(name, dockerfile)
        with self._cache.locked(f"images/{tag}"):
            try:
                if not self.find(tag):
                    log.info("%s the image %s", "building" if dockerfile else "pulling", tag)
                    self._build(tag, name, dockerfile) if dockerfile else self._client.images.pull(tag)
            except (DockerException, OSError) as error:
                logged = error.build_log if isinstance(error, BuildError) else ()
                last = "".join(each.get("stream", "") for each in logged).strip().split("\n")[-5:]
                why = " ".join(str(getattr(error, "explanation", None) or error).split())
                command = f"docker build -f {dockerfile} {dockerfile.parent}" if dockerfile else f"docker pull {tag}"
                raise Unavailable("\n".join([f"its image cannot be had: `{command}` fails ({why})", *last])) from None
        if not (found := self.find(tag)):
            raise Unavailable(f"its image cannot be had: `docker pull {tag}` brings nothing")
        return found

    @contextmanager
    def container(
        self,
        image: str,
        command: Sequence[str],
        readable: Mapping[PurePath, Path],
        writable: Mapping[PurePath, Path],
        host: Mapping[str, Any],
        **config: Any,
    ) -> Iterator[str]:
        """Create a container without a network, and remove it afterwards. `host` and `config` go to the SDK."""
        mounts = [
            Mount(str(inside), str(path.resolve()), "bind", read_only=inside in readable)
            for inside, path in {**readable, **writable}.items()
        ]
        name = f"repro-{os.urandom(8).hex()}"  # known even if the answer to our request never comes
        with translated():
            try:
                self.api.create_container(
                    image,
                    list(command[1:]),
                    entrypoint=[command[0]],
                    name=name,
                    labels=reaper.label(self._cache.own_folder()),
                    use_config_proxy=False,
                    healthcheck={"test": ["NONE"]},
                    host_config=self.api.create_host_config(
                        mounts=mounts, network_mode="none", log_config=LogConfig(type="none"), **host
                    ),
                    **config,
                )
                yield name
            finally:
                reaper.remove(self.api, name)

    def remove_abandoned(self) -> None:
        """Remove the containers of a harness on this cache that died together with its reaper."""
        running = self._cache.own_folder().parent  # asking for it removes the folders of the dead
        with translated():
            for container in self.api.containers(all=True, filters={"label": reaper.LABEL}):
                owner = Path(container["Labels"][reaper.LABEL])
                if owner.parent == running and not owner.exists():
                    reaper.remove(self.api, container["Id"])

    def _build(self, tag: str, base: str | None, dockerfile: Path) -> None:
        """Build through the API, or with the `docker` command where the API's classic builder would misread the file.

        Podman's API understands BuildKit's syntax. Docker's does not: https://github.com/docker/docker-py/issues/2230
        """
        arguments = {"BASE": base} if base else {}
        is_podman = any("Podman" in each["Name"] for each in self.api.version().get("Components") or ())
        if is_podman or not needs_buildkit(files.read_text(dockerfile)):
            self._client.images.build(
                path=str(dockerfile.parent),
                dockerfile=dockerfile.name,
                tag=tag,
                buildargs=arguments,
                rm=True,
                forcerm=True,
            )
        else:
            build_with_buildkit(tag, arguments, dockerfile)


def needs_buildkit(dockerfile: str) -> bool:
    """Say whether a Dockerfile's text uses syntax that only BuildKit knows."""
    return bool(_BUILDKIT.search(re.sub(r"\\[ \t]*\n", " ", dockerfile)))


def build_with_buildkit(tag: str, arguments: Mapping[str, str], dockerfile: Path) -> None:
    """Build an image with `docker buildx`, into the engine that the API client talks to."""
    program = shutil.which("docker")
    if not program:
        raise BuildError("it needs BuildKit, and so the `docker` command with its buildx plugin", iter(()))
    # The API client knows DOCKER_HOST and no contexts, and a builder of the user's choice may not see local images.
    command = [program, "--context", "default", "buildx", "build", "--builder", "default", "--load", "--progress=plain"]
    command += [
        "--tag",
        tag,
        "--file",
        str(dockerfile),
        *(f"--build-arg={name}={value}" for name, value in arguments.items()),
    ]
    done = subprocess.run(
        [*command, str(dockerfile.parent)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise BuildError("with BuildKit, which takes Docker's buildx plugin", iter([{"stream": done.stderr}]))


def image_tag(name: str | None, dockerfile: Path | None) -> str:
    """Return an image's tag. A built one's depends on its Dockerfile and the files that it mentions."""
    if not dockerfile:
        return name or ""
    text = files.read_text(dockerfile)
    beside = [each for each in sorted(dockerfile.parent.iterdir()) if each.name in re.split(r"""[\s"',/=\[\]]""", text)]
    content = [files.sha256(path) for each in beside for path in (each, *sorted(each.rglob("*"))) if path.is_file()]
    title = dockerfile.parent.name if dockerfile.name == "Dockerfile" else dockerfile.stem
    title = "-".join(re.findall("[a-z0-9]+", title.lower())) or "image"
    return f"repro-harness/{title}:{files.digest(name, text, content)}"


@contextmanager
def translated() -> Iterator[None]:
    """Turn the SDK's exceptions into the harness's."""
    try:
        yield
    except DockerException as error:
        raise HarnessError(f"the container engine failed: {getattr(error, 'explanation', None) or error}") from None
