"""Assemble a report's pieces into the scripts that might show its bug."""

import ast
import json
import re
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

import msgspec

from harness.authoring import syntax
from harness.authoring.packages import imported_modules, is_known, knowledge, requirements_for
from harness.authoring.reading.claims import Claim
from harness.authoring.reading.pieces import FILE_NAME, Piece, python_words
from harness.authoring.reading.transcripts import PYTHON_PROGRAM, Exchange
from harness.failures.tracebacks import find_failures

# Commands that prepare or inspect the reporter's machine. The cell has its packages already, and no network.
_HOUSEKEEPING = re.compile(
    rf"(?:{PYTHON_PROGRAM} -m )?(?:pip[\dx.]*|venv|virtualenv|uv(?! run)|conda|mamba|pyenv|source|\.|sudo|apt"
    r"|apt-get|brew|git|curl|wget|docker|ls|dir|tree|which|where|pwd|uname|clear|exit|deactivate|rm"
    r"|poetry (?:add|install))(?: |$)|\S*activate$"
)
_PREPARES = re.compile(r"(?:cd|mkdir|touch|export|cp|mv|ln|(?:echo|printf|cat)(?=.*>(?!.*\|)))\b")
_MOST_SCRIPTS = 6


class Script(msgspec.Struct, frozen=True):
    """A script made of a report's code, and the numbers of the blocks that it came from."""

    code: str
    blocks: frozenset[int] = frozenset()
    args: tuple[str, ...] = ()
    program: str | None = None
    """What it starts, if it is a shell command. A failure then shows only in the output."""
    modules: tuple[str, ...] = ()
    """What it imports from packages, in the files that it writes too."""


def assemble_scripts(pieces: Sequence[Piece], claims: Sequence[Claim], modules: Collection[str]) -> list[Script]:
    """Return the scripts to try, the likeliest first. `modules` are those that the report is known to be about."""
    python = [piece for piece in pieces if piece.kind in ("code", "prompt")]
    files = [piece for piece in pieces if piece.name]
    at = claims[0].block if claims else 0

    def doubt(piece: Piece) -> tuple[int, ...]:
        is_imported = bool(piece.name) and any(_imports(other.source, piece) for other in python)
        return piece.inline, is_imported, piece.block > at, abs(piece.block - at), piece.kind != "shell"

    scripts: list[Script] = []
    for piece in sorted([*python, *(each for each in pieces if each.kind == "shell")], key=doubt):
        if piece.kind == "shell":
            scripts += _from_session(piece, python, files, claims, modules)
        else:
            scripts.append(_from_python(_with_definitions(piece, python), files, claims, modules))
    if len(blocks := [each for each in python if not each.inline]) > 1:
        scripts.append(_from_python(blocks, files, claims, modules))
    # Imports alone, or code that leans on names from nowhere, seldom show a bug that a fuller piece does not.
    scripts.sort(key=lambda each: not (each.modules or each.program))
    unique = {(each.code, each.args): each for each in reversed(scripts)}
    return [each for each in scripts if unique[each.code, each.args] is each][:_MOST_SCRIPTS]


def _with_definitions(piece: Piece, python: Sequence[Piece]) -> list[Piece]:
    """Return the piece after those that define what it takes for granted, and after what lies between them."""
    before = [each for each in python[: python.index(piece)] if not each.inline]
    after = [each for each in python if not each.inline and each is not piece and each not in before]
    chain = [piece]
    for number in reversed(range(len(before))):
        missing = set(syntax.undefined_names("".join(each.source for each in chain)))
        source = before[number].source
        if missing & syntax.defined_names(source) or (missing and "import *" in source):
            between = [each for each in before[number + 1 :] if each not in chain and each.kind == "code"]
            chain = sorted([before[number], *between, *chain], key=python.index)
    for later in after:
        if set(syntax.undefined_names("".join(each.source for each in chain))) & syntax.defined_names(later.source):
            chain.insert(-1, later)
    return chain


def _from_python(
    chain: Sequence[Piece], files: Sequence[Piece], claims: Sequence[Claim], modules: Collection[str]
) -> Script:
    values = [claim.value for claim in claims if claim.value]
    shown = {source.partition("#")[0].strip() for value in values for source in value.sources}
    parts = [_source_of(piece, is_last=piece is chain[-1], shown=shown) for piece in chain]
    code = syntax.with_functions_called("\n".join(filter(str.strip, parts)))
    if values:
        body = syntax.statements(code)
        last = body[-1].lineno if body and not shown and ("print" not in parts[-1]) else None
        code = syntax.with_values_printed(
            code, lambda each: each.lineno == last or (ast.get_source_segment(code, each) or "") in shown
        )
    code = syntax.with_first_lines(code, list(_usual_imports(code, modules)))
    needed = [each for each in files if each not in chain and (_imports(code, each) or _mentions(code, each))]
    script = Script(syntax.with_first_lines(code, _writing(needed)), frozenset(each.block for each in chain))
    return _with_modules(script, code, needed)


def _source_of(piece: Piece, is_last: bool, shown: Collection[str]) -> str:
    """Return a session's inputs up to the one that shows the bug, without those that failed on the way."""
    exchanges = list(piece.exchanges)
    if piece.kind == "prompt":
        failed = [each for each in exchanges if find_failures([each.output])]
        ends = [each for each in exchanges if each.source.partition("#")[0].strip() in shown] or failed
        end = ends[-1] if ends and is_last else None
        exchanges = exchanges[: max(n for n, each in enumerate(exchanges) if each is end) + 1] if end else exchanges
        exchanges = [each for each in exchanges if each is end or each not in failed]
        uses_last = [bool(re.search(r"\b_\b", each.source)) for each in exchanges[1:]]
        exchanges = [
            Exchange(f"_ = {each.source}") if used and each.output and syntax.statements(f"_ = {each.source}") else each
            for each, used in zip(exchanges, [*uses_last, False], strict=False)
        ]
    return "\n".join(each.source for each in exchanges).strip("\n") + "\n"


def _usual_imports(code: str, modules: Collection[str]) -> Iterator[str]:
    """Yield an import for each undefined name that is used as a module, and is a usual name for one."""
    for name in syntax.undefined_names(code) if "import *" not in code else ():
        if not re.search(rf"\b{name}\.\w", code):
            continue
        if usual := knowledge().usual_imports.get(name):
            yield usual
        elif name in modules or (name in sys.stdlib_module_names and name not in ("datetime", "code", "test")):
            yield f"import {name}"
        elif longer := next((each for each in sorted(modules) if len(name) > 2 and each.startswith(name)), None):
            yield f"import {longer} as {name}"
        elif any(map(is_known, requirements_for([name]))):
            yield f"import {name}"


def _from_session(
    session: Piece, python: Sequence[Piece], files: Sequence[Piece], claims: Sequence[Claim], modules: Collection[str]
) -> Iterator[Script]:
    """Yield a script for each command that may show the bug: the one with the failure first, else the last."""
    commands = [each for each in session.exchanges if not _HOUSEKEEPING.match(each.source)]
    work = [each for each in commands if not _PREPARES.match(each.source)]
    unnamed = sorted(
        (each for each in python if not each.name and not each.inline), key=lambda each: each.block > session.block
    )
    for command in sorted(work, key=lambda each: bool(find_failures([each.output])))[:-3:-1]:
        words = python_words(command.source) or [""]
        is_test_run = re.match(rf"(?:{PYTHON_PROGRAM} -m )?pytest\b", command.source)
        if words[0].endswith(".py"):
            named = [
                each for each in python if each.name and PurePosixPath(each.name).name == PurePosixPath(words[0]).name
            ]
            for piece in (named or unnamed)[:2]:
                script = _from_python(_with_definitions(piece, python), files, claims, modules)
                yield msgspec.structs.replace(script, args=tuple(words[1:]), blocks=script.blocks | {session.block})
            continue
        typed = [each.source for each in commands[: commands.index(command)] if _PREPARES.match(each.source)]
        absent = [name for name in FILE_NAME.findall(command.source) if name not in " ".join(typed)]
        absent = [name for name in absent if name.endswith(".py") and all(each.name != name for each in files)]
        absent = absent or (["test_it.py"] if is_test_run and not files else [])
        inputs = [
            *files,
            *(msgspec.structs.replace(each, name=name) for name, each in zip(absent[:1], unnamed, strict=False)),
        ]
        yield _running([*typed, command.source], inputs, session.block)


def _running(commands: Sequence[str], files: Sequence[Piece], block: int) -> Script:
    """Return a script that writes the files and runs the commands, and fails if the last one does."""
    lines = []
    for command in commands:
        command = re.sub(
            rf"^(?:(?:uv|poetry|pipenv) run )?(?:{PYTHON_PROGRAM}(?= )|\S*/bin/|)",
            lambda found: "python" if re.search(rf"{PYTHON_PROGRAM}$", found[0]) else "",
            command,
        )
        if change := re.fullmatch(r"cd ([\w./-]+)", command):
            lines += [f"os.makedirs({_literal(change[1])}, exist_ok=True)", f"os.chdir({_literal(change[1])})"]
        elif variable := re.fullmatch(r"export (\w+)=['\"]?([^'\"$]*)['\"]?", command):
            lines.append(f"os.environ[{_literal(variable[1])}] = {_literal(variable[2])}")
        elif (
            re.search(r"[|&;<>*$~\n#]|^\w+=", re.sub(r"'[^']*'|\"[^\"$]*\"", "", command))
            or command.count('"') % 2
            or command.count("'") % 2
        ):
            lines.append(f"subprocess.run({_literal(command)}, shell=True, check=True)")
        else:
            lines.append(f"subprocess.run([{', '.join(map(_literal, shlex.split(command)))}], check=True)")
    imports = ["import os\n"] * any(line.startswith("os.") for line in lines) + ["import subprocess\n"]
    code = syntax.with_first_lines("".join([*imports, "\n", *(f"{line}\n" for line in lines)]), _writing(files))
    started = re.sub(
        rf"^(?:\w+=\S* )*(?:(?:uv|poetry|pipenv) run )?(?:{PYTHON_PROGRAM}(?: -\S+)*? -m |\S*/)?",
        "",
        commands[-1].rpartition("| ")[2] if re.match(r"echo|printf|cat", commands[-1]) else commands[-1],
    )
    program = re.split(r"[\s.]", started.strip())[0]
    return _with_modules(Script(code, frozenset([block]), program=program), "", files)


def _with_modules(script: Script, code: str, files: Sequence[Piece]) -> Script:
    own = {PurePosixPath(each.name or "").parts[0].removesuffix(".py") for each in files}
    sources = [code, *(each.source for each in files if each.kind == "code")]
    modules = [module for source in sources for module in imported_modules(source)]
    return msgspec.structs.replace(script, modules=tuple(each for each in modules if each.partition(".")[0] not in own))


def _imports(code: str, file: Piece) -> bool:
    name = file.name or ""
    module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return name.endswith(".py") and any(f"{each}.".startswith(f"{module}.") for each in imported_modules(code))


def _mentions(code: str, file: Piece) -> bool:
    return file.kind == "data" and PurePosixPath(file.name or "").stem in code


def _writing(files: Sequence[Piece]) -> list[str]:
    """Return the lines that put the report's files into the working folder."""
    lines = ["import pathlib", ""] if files else []
    for file in files:
        if "/" in (name := file.name or ""):
            lines.append(f"pathlib.Path({_literal(name)}).parent.mkdir(parents=True, exist_ok=True)")
        lines += [
            f"pathlib.Path({_literal(name)}).write_text(",
            *(f"    {_literal(line)}" for line in file.source.splitlines(True)),
            ")",
        ]
    return [*lines, ""] if lines else []


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
