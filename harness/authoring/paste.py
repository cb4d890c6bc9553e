"""Take a pasted bug report apart into its code and its passages of text."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

import msgspec
from markdown_it import MarkdownIt

from harness.errors import InputError

# A colour code's escape byte survives pasting as itself, as a stand-in, or not at all.
_COLOUR = re.compile(
    r"(?:\x1b|\ufffd|\u241b|\u2190|\^\[|\\x1b|\\033|\\u001b)\[[\d;?]*[A-Za-z]|\[\d+(?:;\d+)*m(?!\w*\])"
)
_PROMPT = re.compile(r"\s*(?:>>>|In \[\d+\]:)(?: |$)")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(?: |$)")
_IMPORT = re.compile(r"\s*(?:import [\w.]+(?:\s*(?:,|;|#|as ).*)?|from [\w.]+ import .+)\s*")
_MAGIC = re.compile(r"^([ \t]*)((?:%{1,2}[a-z]|![a-z./]).*)$", re.MULTILINE)


class Paste(msgspec.Struct, frozen=True):
    """A report without its colour codes and markup."""

    text: str
    title: str | None
    code: tuple[str, ...]
    """Each piece of Python that imports something, in the report's order."""
    passages: tuple[str, ...]
    """The stretches in which to look for a traceback, in the report's order."""


class _Output(msgspec.Struct):
    text: str | list[str] = ""
    traceback: list[str] = []


class _NotebookCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    outputs: list[_Output] = []


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]
    metadata: dict[str, object] = {}


def read_paste(text: str, name: str) -> Paste:
    """Read Markdown, plain text, a terminal log or a notebook; `name` is for messages."""
    if not text.strip():
        raise InputError(f"{name}: the report is empty")
    if name.endswith(".ipynb") or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
        return _read_notebook(text, name)
    return _read_markdown(_plain(text))


def parse(code: str) -> ast.Module | SyntaxError:
    """The code's syntax tree, or why it has none. Nothing is run."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))


def _plain(text: str) -> str:
    # Browsers turn indentation into no-break spaces, which Python rejects.
    return _COLOUR.sub("", text).replace("\r\n", "\n").replace("\xa0", " ").replace("\u200b", "")


def _read_notebook(text: str, name: str) -> Paste:
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except msgspec.DecodeError as error:
        raise InputError(f"{name}: not a Jupyter notebook of format 4: {error}") from None
    code: list[str] = []
    prose: list[str] = []
    passages: list[str] = []
    failed = False
    for cell in notebook.cells:
        source = _plain("".join(cell.source))
        printed = [_plain("".join(out.text)) for out in cell.outputs]
        raised = [_plain("\n".join(out.traceback)) for out in cell.outputs if out.traceback]
        prose += [source, *printed, *raised]
        if cell.cell_type == "code" and not failed:
            code.append(_without_magics(source).strip("\n"))
            passages += printed + raised
            failed = bool(raised)
    match notebook.metadata:
        case {"language_info": {"version": str(version)}}:
            prose.append(f"Python version: {version}")
    words = "\n".join("".join(c.source) for c in notebook.cells if c.cell_type == "markdown")
    script = "\n\n".join(filter(None, code))
    return Paste(
        text="\n".join(prose),
        title=_read_markdown(words).title,
        code=(script + "\n",) if script else (),
        passages=(*passages, words),
    )


def _read_markdown(text: str) -> Paste:
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").disable(["html_block", "inline"]).parse(text)
    title = None
    passages: list[str] = []
    fenced: list[str] = []
    position = 0
    for index, token in enumerate(tokens):
        # Lower headings are an issue form's questions, and a later "# ..." may be a comment.
        if token.markup == "#" and index == 0 and not _IMPORT.fullmatch("".join(lines[1:2])):
            title = tokens[1].content or None
        if token.type == "fence" and token.map:
            passages += ["\n".join(lines[position : token.map[0]]), token.content]
            fenced.append(token.content)
            position = token.map[1]
    passages.append("\n".join(lines[position:]))
    code = [piece for block in fenced for piece in _code_in(block, whole=True)]
    code = code or [piece for passage in passages for piece in _code_in(passage, whole=False)]
    return Paste(text, title, tuple(code), tuple(passages))


def _code_in(passage: str, whole: bool) -> Iterator[str]:
    """The scripts in a passage; `whole` says that its author set it apart as one block."""
    lines = passage.split("\n")
    if any(_PROMPT.match(line) for line in lines):
        lines, whole = list(_typed_at_prompts(lines)), True
    # A traceback quotes source lines, imports among them.
    starts = (
        number
        for number, line in enumerate(lines)
        if _IMPORT.fullmatch(line) and not re.search(r'File ".*", line', lines[number - 1])
    )
    if (start := next(starts, None)) is None:
        return
    block = _without_magics(textwrap.dedent("\n".join(lines))).strip("\n") + "\n"
    if whole and "Traceback (most" not in block and not re.match(r"\s*\$ ", block):
        yield block
    elif script := _leading_script(lines[start:]):
        yield script


def _typed_at_prompts(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if prompt := _PROMPT.match(line) or _CONTINUATION.match(line):
            yield line[prompt.end() :]


def _leading_script(lines: list[str]) -> str:
    """As many whole statements as come before the prose or the log begins."""
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    lines = _without_magics("\n".join(line.removeprefix(margin) for line in lines)).split("\n")
    while isinstance(tree := parse("\n".join(lines)), SyntaxError):
        del lines[min(tree.lineno or 1, len(lines)) - 1 :]
    end = 0
    for statement in tree.body:
        # "Output" and "Version: 2.0" are valid Python too.
        match statement:
            case ast.Expr(ast.Name() | ast.Constant() | ast.UnaryOp()) | ast.AnnAssign(value=None):
                break
        end = statement.end_lineno or end
    return "\n".join(lines[:end]) + "\n" if end else ""


def _without_magics(code: str) -> str:
    """Turn IPython's `%magic` and `!command` lines into comments."""
    if not isinstance(parse(code), SyntaxError):
        return code
    return _MAGIC.sub(lambda line: f"{line[1]}{'pass  ' if line[1] else ''}# {line[2]}", code)
