"""What each platform would be on this machine. Nothing is pulled, built or set up to find out."""

import msgspec

from harness.environments.target import host_target
from harness.errors import HarnessError
from harness.platforms.registry import Platforms
from harness.spec.matrix import PlatformSpec


class Availability(msgspec.Struct, frozen=True):
    name: str
    available: bool
    detail: str  # what it is, or why it is missing and what would provide it
    isolated: bool | None = None


def standing(platforms: Platforms, name: str) -> Availability:
    spec = platforms.spec(name)
    try:
        if spec.image or spec.build:
            return Availability(name, True, ", ".join([*_cards(spec), _image(platforms, spec)]), True)
        platform = platforms.get(name)
        wine = platform.fingerprint.get("wine")
        how = f"under Wine {wine}" if wine else f"this host ({host_target().libc or host_target().os})"
        sandbox = "in a sandbox" if platform.isolated else "not isolated"
        return Availability(name, True, ", ".join([*_cards(spec), how, sandbox]), platform.isolated)
    except HarnessError as error:
        return Availability(name, False, str(error))


def _cards(spec: PlatformSpec) -> list[str]:
    if not spec.accelerator:
        return []
    from harness.platforms.cuda import fitting_releases
    from harness.platforms.gpus import detect

    gpus = detect()
    card = gpus[0]
    return [f"{len(gpus)} x {card.name}", f"driver {card.driver}", f"CUDA {card.cuda}", *fitting_releases(card)]


def _image(platforms: Platforms, spec: PlatformSpec) -> str:
    from harness.platforms.engine import image_tag

    dockerfile = platforms.dockerfile(spec)
    if found := platforms.engine(spec).find(image_tag(spec.image, dockerfile)):
        return f"image {found['Id'][:19]}"
    return f"{spec.build} is built at first use" if dockerfile else f"{spec.image} is pulled at first use"
