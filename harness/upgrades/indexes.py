"""The indexes from which the packages of users' lock files come."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.environments.environments import Environments
from harness.environments.settings import load_settings
from harness.environments.uv import default_index
from harness.lockfiles.pins import Contents
from harness.spec.matrix import Package
from harness.trials.resources import Resources


def environments_for(resources: Resources, locks: Sequence[Contents]) -> Environments:
    """Return environments with the indexes of all these locks, and without the holds and amendments of repros.

    Where the locks name different indexes, the last one's comes first.
    """
    sources = {name: package.index for name, package in resources.project.matrix.packages.items()}
    settings, replaced = load_settings(), []
    defaults = [_special(each.index) or settings.default for each in locks]
    for each in locks:
        replaced += [sources.get(name) for name in each.sources]
        sources |= {name: url for name, url in each.sources.items() if _special(url)}
        links = (url if "://" in url else Path(url).as_uri() for url in each.find_links)
        settings = replace(
            settings,
            extra=tuple(dict.fromkeys((*settings.extra, *filter(_special, each.extra_indexes)))),
            find_links=tuple(dict.fromkeys((*settings.find_links, *links))),
            insecure_hosts=(*settings.insecure_hosts, *each.trusted_hosts),
        )
    settings = replace(
        settings,
        default=defaults[-1],
        extra=(*settings.extra, *(each or default_index() for each in defaults if each != defaults[-1])),
        no_index=settings.no_index or all(each.no_index for each in locks),
    )
    environments = resources.environments_with(
        {name: Package(index=url) for name, url in sources.items() if url}, settings
    )
    for url in filter(None, replaced):
        environments.index.http.public(url)  # keeps its credentials, for the files of the earlier lock
    return environments


def _special(url: str | None) -> str | None:
    """Return the URL unless it is PyPI's, since a lock that names PyPI leaves the user's mirror in force."""
    return None if not url or url.rstrip("/") == default_index().rstrip("/") else url
