"""Compares what a command claims with the truth of its world. Each function yields the claims that are false."""

import re
import tomllib

from packaging.specifiers import SpecifierSet

from tests.simulation.world import DECIDED


def false_cells(world, answer, index_failed):
    """Check the cells and changes of `run`, `matrix` and `bisect`.

    While the index fails, a cell may be answered as it was before a file was published again, and a dependency may be
    passed over if `relaxed` says so.
    """
    allowed = {}
    for cell in answer["cells"]:
        release, outcome, lock = cell["release"], cell["outcome"], cell["lock"]
        if index_failed and cell["relaxed"] and lock.get("dep") in world.releases["dep"]:
            world.ever_true[release].add(world.outcome(release, lock["dep"]))
        allowed[release] = world.ever_true[release] if index_failed else {world.outcome(release)}
        if outcome in DECIDED and outcome not in allowed[release]:
            yield f"lib {release} is called {outcome} with {lock}, and is {world.outcome(release)}"
        elif outcome in DECIDED and lock["lib"] != release:
            yield f"the cell of lib {release} has lib {lock['lib']}"
        elif outcome in DECIDED and not index_failed and lock["dep"] != world.dep_for(release):
            yield f"the cell of lib {release} has dep {lock['dep']}, not {world.dep_for(release)}"
    for change in answer["changes"]:
        sides = DECIDED if change["kind"] == "regressed" else DECIDED[::-1]
        for release, outcome in zip((change["before"], change["after"]), sides, strict=True):
            if outcome not in allowed.get(release, world.ever_true[release]):
                yield f"{change['kind']} from {change['before']} to {change['after']}, but {release} is not {outcome}"
        if not index_failed:
            yield from _false_cause(world, change)


def _false_cause(world, change):
    """Check that a dependency which `bisect` blames for a change can make one."""
    blamed = {culprit["package"] for culprit in change.get("culprits") or ()}
    ends = (change["before"], change["after"])
    if "dep" in blamed and not any(world.releases["lib"][each].behaviour == "as dep" for each in ends):
        yield f"dep is blamed for the change in lib {change['after']}, which does not call it"
    if "helper" in blamed and "dep" not in blamed:
        yield f"helper is blamed for the change in lib {change['after']}"


def missing_answers(world, answer):
    """Check that a sweep without faults answers every release, whatever went before it."""
    found = {cell["release"]: cell["outcome"] for cell in answer["cells"]}
    for release in world.releases["lib"]:
        if found.get(release) != world.outcome(release):
            details = [cell["detail"] for cell in answer["cells"] if cell["release"] == release]
            yield f"lib {release} is still {found.get(release)} {details}, and not {world.outcome(release)}"


def false_culprits(world, answer, good, bad, undisturbed):
    """Check that each culprit of `upgrade` passes on its last good release and fails on its first bad one."""

    def passes(versions):
        return world.outcome(versions["lib"], versions["dep"]) == "clean"

    for culprit in answer["culprits"]:
        name, ends = culprit["package"], (culprit["last_good"], culprit["first_bad"])
        other = "dep" if name == "lib" else "lib"
        if name == "helper" or not any(
            [passes({name: end, other: version}) for end in ends] == [True, False] for version in world.releases[other]
        ):
            yield f"{name} {ends[1]} is called a culprit after {ends[0]}"
    if answer["culprits"] and (not passes(good) or passes(bad)):
        yield f"there are culprits between {good} and {bad}"
    if undisturbed and passes(good) and not passes(bad) and not answer["culprits"]:
        yield f"no culprit was found between {good} and {bad}: {answer['problem']}"


def false_standings(world, answer, before, after):
    """Check what `check` says of two releases. It asks no index, so it may tell of files that were since replaced."""
    for bug in answer["bugs"]:
        for release, standing in ((before, bug), (after, bug["to"])):
            if standing["affected"] is not None and standing["basis"] in ("measured", "declared"):
                yield from _false_standing(world, release, standing["affected"], f"check ({standing['basis']})")


def false_header(world, script):
    """Check the releases that `--accept` has put inside and outside of `affected`."""
    block = re.search(r"(?s)# /// script\n(.*?)# ///", script)[1]
    header = tomllib.loads(re.sub(r"(?m)^# ?", "", block))["tool"]["repro"]

    def covers(key, release):
        ranges = (each if isinstance(each, str) else each.get("releases", "") for each in header.get(key, ()))
        return any(SpecifierSet(each).contains(release) for each in ranges)

    for release in world.releases["lib"] if "affected" in header else ():
        # A range cannot tell 1.1 from 1.1+patched.
        variants = [each for each in world.releases["lib"] if each.partition("+")[0] == release.partition("+")[0]]
        if len(variants) == 1 and not covers("unknown", release):
            yield from _false_standing(world, release, covers("affected", release), f"the header {header}")


def _false_standing(world, release, affected, who):
    truths = world.ever_true[release]
    if truths <= set(DECIDED) and DECIDED[affected] not in truths:
        yield f"{who} calls lib {release} {'affected' if affected else 'not affected'}, which it never was"
