"""Publish the pytest that runs these tests on a test's own index, so that cells can install it."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement


@cache
def _repacked(name):
    """Return the version, requirements and files of an installed package."""
    found = metadata.distribution(name)
    needed = [each for each in map(Requirement, found.requires or ()) if not each.marker or each.marker.evaluate()]
    files = {str(path): path.read_binary() for path in found.files if path.suffix == ".py" and path.parts[0] != ".."}
    return found.version, [each.name.lower() for each in needed], files


def publish_pytest(index, name="pytest"):
    version, requires, files = _repacked(name)
    index.add(name, version, date="2020-01-01", requires=requires, files=files)
    for each in requires:
        publish_pytest(index, each)
