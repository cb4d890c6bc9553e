"""Find the exceptions in pasted text, as CPython, IPython and pytest print them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

# What a CI log, an e-mail or an exception group puts before every line.
_MARGIN = re.compile(r"(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?|> |\s+[|+] |\[rank\d+\]: ?)*")
_WORKER = re.compile(r"\s*\((?:[\w.<>:-]+ )?pid=\w+(?:, ip=[\w.:]+)?\) ?")
_REPEATS = re.compile(r" \[repeated \d+x across cluster\].*")
_FRAMES = [
    re.compile(r'\s*File "(?P<path>[^"]+)", line (?P<line>\d+)(?:, in (?P<function>\S+))?'),
    re.compile(r"\s*File (?P<path>\S.*?):\d+(?:, in (?P<function>[\w.<>]+).*)?$"),
    re.compile(r"\s*(?P<path>Cell|Input) In ?\[\d*\]"),
    re.compile(r"(?P<path>\S.*?\.pyx?|<ipython-input-[\w-]+>) in (?P<function>[\w.<>]+)(?:\(|$)"),
    re.compile(r"(?P<path>\S.*?\.pyx?):\d+: in (?P<function>\S+)$"),
]
_EXCEPTION = re.compile(
    r"(?P<indent>\s*)(?P<pytest>E\s+)?(?P<type>(?:\w+\.|<locals>\.)*[A-Za-z_]\w*)"
    r"(?:\((?P<wrapped>[\w.]+)\))?(?::(?: (?P<message>.*))?)?"
)
_USUAL_NAME = re.compile(r"[A-Z]\w*(?:Error|Exception)$")
_SURVIVED = re.compile(r"\bERROR\b|^Exception in thread |^Process \S+:$")
_FROM_DEBUGGER = re.compile(r"Exception has occurred: ([\w.]+).*\n")
_LONGEST_LINE = 1000
_HEADING = "Traceback (most recent call last)"


class Frame(msgspec.Struct, frozen=True):
    path: str
    function: str = ""
    line: int = 0  # where the text gives it


class Failure(msgspec.Struct, frozen=True):
    """One exception: its class, the first line of its message, its frames from the outermost."""

    type: str
    message: str
    frames: tuple[Frame, ...] = ()
    logged: bool = False
    """A worker, a thread or a logger printed it, so it shows only in the script's output."""
    quoted: "Failure | None" = None
    """The innermost exception that its message quotes, as process pools' errors do."""


def find_failures(passages: Iterable[str]) -> list[Failure]:
    """Every exception, the likeliest to be the reported one first.

    That is the last of the first passage that has one: what comes before it in a log was
    survived, and later passages are often other people's attempts.
    """
    found: list[Failure] = []
    for passage in passages:
        for worker, lines in _by_process(passage).items():
            found += reversed(list(_failures_in(lines, bool(worker))))
    return sorted(found, key=lambda failure: (failure.logged, not failure.frames))


def _by_process(passage: str) -> dict[str, list[str]]:
    """Untangle the lines of processes that share one log."""
    lines = defaultdict(list)
    passage = _FROM_DEBUGGER.sub(r"\1: ", passage)
    for line in (whole[:_LONGEST_LINE] for whole in passage.split("\n")):
        margin = _MARGIN.match(line)
        line = _REPEATS.sub("", line[margin.end() if margin else 0 :]).rstrip()
        worker = _WORKER.match(line)
        lines[worker[0].strip() if worker else ""].append(line[worker.end() if worker else 0 :])
    return lines


def _failures_in(lines: list[str], in_worker: bool) -> Iterator[Failure]:
    last: Failure | None = None
    frames: list[Frame] = []
    headed = after_frame = False
    before, indent = "", 0
    for number, line in enumerate(lines):
        if _HEADING in line:
            before = lines[number - 1] if number else ""
            headed, frames = not line.startswith("Original "), []
        elif frame := next(filter(None, (form.match(line) for form in _FRAMES)), None):
            parts = frame.groupdict()
            frames.append(Frame(parts["path"], parts.get("function") or "", int(parts.get("line") or 0)))
            indent, after_frame = len(line) - len(line.lstrip()), True
            continue
        elif raised := _exception(line, bool(frames), indent, after_frame):
            name, message = raised
            following = next((text.strip() for text in lines[number + 1 : number + 2]), "")
            if line.endswith(":") and not _EXCEPTION.fullmatch(following):
                message = following
            from_top = any(frame.function == "<module>" for frame in frames)
            logged = in_worker or bool(_SURVIVED.search(before) and not from_top)
            failure = Failure(name, message, tuple(frames), logged)
            if last and frames and not headed and last.frames:
                last = msgspec.structs.replace(last, quoted=failure)
            elif not re.search("Exception ignored|Error in atexit", before):
                yield from [last] if last else []
                last = failure
            frames, headed, before = [], False, ""
        after_frame = False
    yield from [last] if last else []


def _exception(line: str, framed: bool, indent: int, after_frame: bool) -> tuple[str, str] | None:
    """The class and message on the line, unless it is quoted source or prose."""
    found = _EXCEPTION.fullmatch(line) or _EXCEPTION.fullmatch(line.strip().strip("`"))
    if not found:
        return None
    name = found["wrapped"] or found["type"]
    bare = name.rpartition(".")[2]
    if _USUAL_NAME.match(bare) or (bare in ("Exception", "Error") and framed):
        is_exception = framed or found["message"] is not None
    else:
        is_exception = framed and not found["wrapped"] and (bare[0].isupper() or "." in name)
        is_exception &= bare not in ("Traceback", "Args", "Returns", "WARNING", "INFO", "ERROR")
        is_exception &= found["message"] is not None or (bare[0].isupper() and not after_frame)
    if not is_exception or (framed and len(found["indent"]) > indent):
        return None
    return name, (found["message"] or "").strip()
