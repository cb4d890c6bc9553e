"""Handles the requirements that name a URL, in a request or in a dependency's own metadata.

uv would fetch and build such a URL itself, outside the sandbox, or refuse it. So it is shown a made-up package in the
requirement's place. If that is in its solution, the requirement applies: the URL is fetched, and what it holds becomes
the only release of its package for the next round.
"""

import re
from collections.abc import Callable, Collection, Mapping

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.environments.lock import Pin
from harness.errors import Uninstallable, redact
from harness.files import digest


class UrlRequirements:
    """Holds the URL requirements of one resolution. `name in it` says whether a package is a made-up one."""

    def __init__(
        self, fetch: Callable[[Requirement], Pin] | None, given: Collection[str], varied: Collection[str]
    ) -> None:
        """`given` are the packages that the user supplied as files, and `varied` those whose release a cell decides."""
        self._fetch, self._overridden = fetch, {*given, *varied}
        self._requirements: dict[str, Requirement] = {}  # by the made-up name
        self._fetched: dict[str, str] = {}  # the URL from which each package was taken
        self.was_used = False  # whether any of them applied

    def __contains__(self, name: str) -> bool:
        return name in self._requirements

    def has_fetched(self, name: str) -> bool:
        return name in self._fetched

    def hidden(self, text: str) -> str:
        """Return a requirement as uv may see it: without a URL, and with the same marker."""
        if "@" not in text or not (requirement := Requirement(text)).url:
            return text
        requirement.name = canonicalize_name(requirement.name)
        if requirement.name in self._overridden:
            requirement.url = None
            return str(requirement)
        marker, requirement.marker = requirement.marker, None
        made_up = f"by-url-{digest(str(requirement))}"
        self._requirements[made_up] = requirement
        return f"{made_up}; {marker}" if marker else made_up

    def requires(self, made_up: str) -> list[str]:
        """Return what a made-up package requires: the real one, once that has been fetched."""
        wanted = self._requirements[made_up]
        extras = f"[{','.join(sorted(wanted.extras))}]" if wanted.extras else ""
        return [wanted.name + extras] if wanted.name in self._fetched else []

    def fetch_needed(self, solution: Mapping[str, str]) -> list[Pin]:
        """Fetch the URLs that a solution needs. If any are returned, another round must offer them."""
        needed = [self._requirements[name] for name in sorted(solution) if name in self]
        self.was_used |= bool(needed)
        urls: dict[str, Requirement] = {}
        for each in needed:
            if urls.setdefault(each.name, each).url != each.url:
                raise Uninstallable(f"{each.name} is required from two addresses: {urls[each.name].url} and {each.url}")
        if unwanted := min(self._fetched.keys() & solution.keys() - urls.keys(), default=None):
            raise Uninstallable(f"{unwanted} @ {self._fetched[unwanted]} does not fit the other requirements")
        pins = []
        for name, each in urls.items():
            if self._fetched.get(name) != each.url:
                if not self._fetch:
                    raise Uninstallable(f"{each} is required, and a URL cannot be installed here")
                pins.append(self._fetch(each))
                self._fetched[name] = str(each.url)
        return pins

    def explained(self, conflict: str) -> str:
        """Return uv's explanation of a conflict with the real requirements in place of the made-up packages."""
        return re.sub(
            r"by-url-\w+(?:==0)?", lambda m: redact(str(self._requirements[m[0].removesuffix("==0")])), conflict
        )
