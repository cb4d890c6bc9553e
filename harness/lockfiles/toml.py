"""Parses users' TOML, in time that is in proportion to its size."""

import re
import tomllib
from typing import Any

from harness.errors import InputError

Table = dict[str, Any]

# tomllib takes quadratic time over the parts of one dotted key.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{0,200}+')[ \t]*+){64}""")


def parse_toml(text: str, where: object) -> Table:
    """Return the document, or raise an InputError that names `where` and the line."""
    if long_key := _LONG_KEY.search(text):
        line = text.count("\n", 0, long_key.start()) + 1
        raise InputError(f"{where}:{line}: a key has more than 64 parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{where}: its values are nested too deeply") from None
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.count("\n") + 1
        raise InputError(f"{where}:{line}: not valid TOML: {error}") from None
