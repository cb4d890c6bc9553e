"""Write a repro's header, and change one key of an existing header in place."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence

from harness.spec.repro import BLOCK

Value = str | float | bool | Sequence["Value"] | Mapping[str, "Value"]

WIDTH = 100


def assignment(key: str, value: Value) -> list[str]:
    """Return `key = value` as lines of TOML. A list that is too long for one gets a line per item."""
    line = f"{key} = {inline(value)}"
    if len(line) + 2 <= WIDTH or isinstance(value, str) or not isinstance(value, Sequence):
        return [line]
    return [f"{key} = [", *(f"  {inline(item)}," for item in value), "]"]


def block(lines: Sequence[str]) -> str:
    """Return the PEP 723 block that holds these lines of TOML."""
    return "".join(f"# {line}".rstrip() + "\n" for line in ["/// script", *lines, "///"])


def split_block(script: str) -> tuple[str, str]:
    """Return the TOML in the script's block, empty if it has none, and the script without the block."""
    found = BLOCK.search(script)
    if not found:
        return "", script
    toml = "".join(map(_uncomment, _lines(found["lines"])))
    return toml, script[: found.start()] + script[found.end() + 1 :]


def with_key(script: str, key: str, value: Value, after: Sequence[str] = ()) -> str | None:
    """Return the script with `key` of [tool.repro] set, and every other character as it was.

    A new key follows the last of `after` that is there. Returns None for a header whose layout
    leaves no line to put the key on.
    """
    found = BLOCK.search(script)
    if not found:
        return None
    lines = _lines(found["lines"])
    toml = [_uncomment(line) for line in lines]
    spans = _key_spans(toml)
    anchors = [spans[name][1] for name in after if name in spans]
    if key not in spans and not anchors:
        return None
    start, end = spans.get(key) or (max(anchors), max(anchors))
    newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
    written = assignment(key, value)
    if start < end:
        *above, last = _comments("".join(toml[start:end]))
        written = [*filter(None, map(str.strip, above)), *written[:-1], written[-1] + last]
    lines[start:end] = [f"# {line}{newline}" for line in written]

    expected = tomllib.loads("".join(toml))
    expected["tool"]["repro"][key] = value
    try:
        if tomllib.loads("".join(map(_uncomment, lines))) != expected:
            return None
    except tomllib.TOMLDecodeError:
        return None
    return script[: found.start("lines")] + "".join(lines) + script[found.end("lines") :]


def _key_spans(toml: list[str]) -> dict[str, tuple[int, int]]:
    """Return the lines on which each key of [tool.repro] is assigned."""
    spans = {}
    start, inside = 0, False
    for end in range(1, len(toml) + 1):
        try:
            statement = tomllib.loads("".join(toml[start:end]))
        except tomllib.TOMLDecodeError:
            continue  # The value goes on in the next line.
        if toml[start].lstrip().startswith("["):
            inside = statement == {"tool": {"repro": {}}}
        elif inside:
            spans.update(dict.fromkeys(statement, (start, end)))
        start = end
    return spans


def _comments(statement: str) -> list[str]:
    """Return each line's comment with the spaces before it, or an empty string."""
    unquoted = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^#"'])*?([ \t]*#.*)?""")
    matches = (unquoted.fullmatch(line) for line in statement.splitlines())
    return [(found and found[1]) or "" for found in matches]


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n", text)


def _uncomment(line: str) -> str:
    return line[2:] if line.startswith("# ") else line[1:]


def inline(value: Value) -> str:
    """Return a value as TOML on one line."""
    if isinstance(value, str):
        # A literal string spares a regex its doubled backslashes.
        literal = bool(re.search(r'[\\"]', value)) and "'" not in value and value.isprintable()
        return f"'{value}'" if literal else _quoted(value)
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(inline, value)) + "]"
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _quoted(text: str) -> str:
    # Every escape that JSON writes is one of TOML's; only DEL is left to do.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
