"""The faults that the simulation injects into the index, the cache and a command's variables."""

import itertools
import os
import shutil

MAINTENANCE = b"<html><body><h1>Down for maintenance</h1></body></html>"
ANSWERS = {
    "503": lambda body, part: 503,
    "404": lambda body, part: 404,
    "403": lambda body, part: 403,
    "a maintenance page": lambda body, part: MAINTENANCE,
    "an empty body": lambda body, part: b"",
    "a truncated body": lambda body, part: body[: int(len(body) * part)],
}
VARIABLES = [
    {"PYTHONOPTIMIZE": "1"},
    {"PYTHONOPTIMIZE": "2"},
    {"PYTHONDONTWRITEBYTECODE": "1"},
    {"PYTHONWARNINGS": "error"},
    {"PYTHONPATH": "{decoys}"},
    {"PYTHONPYCACHEPREFIX": "{decoys}"},
    {"TZ": "Pacific/Kiritimati"},
    {"LC_ALL": "C", "PYTHONUTF8": "0"},
    {"UV_EXCLUDE_NEWER": "2020-01-01", "UV_RESOLUTION": "lowest"},
    {"REPRO_CACHE_BUDGET": "1MB"},
]


def spoil_index(index, chance):
    """Have the index answer some requests wrongly until `index.spoil` is reset. Returns what it will do."""
    answer, part = chance.choice(list(ANSWERS)), chance.random()
    paths = chance.choice(("/", "/simple/lib", "/simple/dep", "/simple/helper", "/files/", "/files/dep", ".metadata"))
    limit, count = chance.choice((1, 2, 10**6, 10**6)), itertools.count()
    index.spoil = lambda path, body: ANSWERS[answer](body, part) if paths in path and next(count) < limit else body
    return f"the index gives {answer} for {paths} ({'always' if limit > 2 else f'{limit} times'})"


def damage_cache(cache, chance):
    """Delete or truncate some of the cache's files, or delete one of its folders. Returns what was done."""
    kind = chance.choice(("delete", "truncate", "empty", "delete folders"))
    share, pattern = chance.choice((0.05, 0.3, 1)), chance.choice(("*", "*", "*.py", "*.pyc", "*.json", "METADATA"))
    if kind == "delete folders":
        folders = sorted(path for depth in ("*/", "*/*/", "*/*/*/") for path in cache.glob(depth))
        for folder in chance.sample(folders, min(len(folders), 3)):
            shutil.rmtree(folder, ignore_errors=True)
        return "deleted three folders of the cache"
    for path in sorted(cache.rglob(pattern)):
        if path.is_file() and not path.is_symlink() and chance.random() < share:
            if kind == "delete":
                path.unlink()
            else:
                path.chmod(path.stat().st_mode | 0o200)
                os.truncate(path, 0 if kind == "empty" else path.stat().st_size // 2)
    return f"{kind} {share:.0%} of the cache's {pattern}"


def odd_variables(decoys, chance):
    """Return variables that must not change an answer. `decoys` becomes a folder with a false `lib` and `dep`."""
    decoys.mkdir(exist_ok=True)
    for name in ("lib", "dep"):
        (decoys / f"{name}.py").write_text("def work():\n    return 42\n")
    return {name: value.format(decoys=decoys) for name, value in chance.choice(VARIABLES).items()}
