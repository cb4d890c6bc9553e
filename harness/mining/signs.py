"""Tells the fix of a bug from a new feature, by how the commit's test failed before it and by what it changes. Pure."""

import re
from collections.abc import Collection, Iterator

from harness.mining.history import Candidate, SourceChange
from harness.mining.pointer import library_frames
from harness.mining.syntax import TestChange
from harness.platforms.base import PytestCase, Raised

_FIX = re.compile(
    r"(?i)\b((hot|bug)?fix(es|ed|ing)?|bugs?|regression|revert|correct(ly|s|ed)?|incorrect(ly)?|wrong(ly)?|broken"
    r"|crash(es|ed)?|leak|avoid|prevent|repair|restore|handle|off.by.one|no longer|do not|don't)\b"
)
# What a subject may say that it fixes, and still be about no bug that a user meets.
_HOUSEKEEPING = re.compile(r"(?i)\b(typos?|type hints?|annotations?|lint\w*|flake8|mypy|docs?|urls?|links?|CI)\b")
_FEATURE = re.compile(
    r"(?i)\b(feat(ure)?|enh|add(s|ed|ing)?|new|allows?|support|implement|introduce|enable|accept|option|change"
    r"|rename|remove|drop|deprecat\w+|refactor|replace|reword|improves?|bump|upgrade|switch|move)\b"
)
_REFUSAL = re.compile(
    r"(?i)unsupported(?! operand)|not (yet |currently )?(supported(?! between| for the input)|implemented|allowed)"
    r"|only (supports?|accepts?)|unknown"
)
_MISSING_NAME = re.compile(r"(?:has no attribute|cannot import name|No module named|^name) '([\w.]+)'|attribute (\w+)$")
_WRONG_CALL = re.compile(
    r"unexpected keyword argument|takes .*positional argument|missing \d+ required|multiple values for|takes no "
)
_ACCIDENTS = ("AttributeError", "LookupError", "ArithmeticError", "NameError", "RecursionError")
_FEW_FILES = 3


def missing_feature(test: str, case: PytestCase, change: SourceChange, packages: Collection[str], release: str) -> str:
    """Say which feature a test's failure shows a release to lack, or return "" if the failure may be a bug's."""
    if not case.raised:
        return ""
    raised = case.raised[0]
    first_line = raised.message.strip().partition("\n")[0]
    in_library = any(function != "__getattr__" for _, _, function in library_frames(raised, test, packages))
    added = {name.rpartition(".")[2] for name in change.added_names}
    if _is(raised, "ImportError", "NameError", "AttributeError") and (found := _MISSING_NAME.search(first_line)):
        name = found[1] or found[2]
        # A wrong object, such as None, lacks names too; but nobody mends that by writing the name into the source.
        is_written = bool(re.search(rf"(def|class) {name}\b|\b{name}\s*(:.*)?=[^=]", change.added_text))
        is_module = first_line.startswith(("module ", "type object ")) or not _is(raised, "AttributeError")
        if (name in added and name in case.statement) or (not in_library and (is_written or is_module)):
            return f"the test needs a name that {release} lacks: {name}"
    if _is(raised, "TypeError") and _WRONG_CALL.search(first_line):
        keyword = re.search(r"argument '(\w+)'", first_line)
        if not in_library or (keyword and keyword[1] in added):
            return f"the test needs a parameter that {release} lacks" + (f": {keyword[1]}" if keyword else "")
    if re.match(r"DID NOT (RAISE|WARN)|\w+ not (raised|triggered)", first_line):
        return f"the test expects an error or a warning that {release} does not give"
    if re.match(r"Regex pattern|Pattern .* (not found|does not match)|\".*\" does not match \"", first_line):
        return f"the test expects a message that {release} words differently"
    if _is(raised, "NotImplementedError"):
        return f"the test needs something that {release} does not implement"
    return ""


def doubts(
    candidate: Candidate, change: SourceChange, test: str, how: TestChange, case: PytestCase, packages: Collection[str]
) -> str:
    """Weigh the signs of a fix against those of a feature. Say why the latter win, or return "" if they do not."""
    signs = [
        *_signs_in_words(candidate, change),
        *_signs_in_code(change, how),
        *_signs_in_failure(test, case, change, packages),
    ]
    if sum(weight for weight, _ in signs) >= 0:
        return ""
    return "it looks like a feature or an intended change: " + ", ".join(why for weight, why in signs if weight < 0)


def speaks_of_fix(candidate: Candidate) -> bool:
    """Return whether the commit's subject says that it mends behaviour."""
    return bool(_FIX.search(candidate.subject)) and not _HOUSEKEEPING.search(candidate.subject)


def _signs_in_words(candidate: Candidate, change: SourceChange) -> Iterator[tuple[int, str]]:
    if speaks_of_fix(candidate):
        yield 3, "its subject speaks of a fix"
    elif _FEATURE.search(candidate.subject) or _HOUSEKEEPING.search(candidate.subject):
        yield -2, "its subject speaks of something other than a fix"
    listed = {"fix" if re.search(r"(?i)fix|bug", heading) else "other" for heading in change.changelog_headings}
    if "fix" in listed:
        yield 2 if len(listed) == 1 or not change.added_names else 1, "its changelog lists a fix"
    elif any(re.search(r"(?i)feature|added|new|breaking|deprecat|removed", each) for each in change.changelog_headings):
        yield -2, "its changelog lists a feature and no fix"


def _signs_in_code(change: SourceChange, how: TestChange) -> Iterator[tuple[int, str]]:
    if len(change.files) > _FEW_FILES:
        yield -2, f"it changes {len(change.files)} source files"
    if change.added_names:
        yield -1, "it adds public names"
    if how == "rewritten":
        yield -1, "it changes what an existing test expects"


def _signs_in_failure(
    test: str, case: PytestCase, change: SourceChange, packages: Collection[str]
) -> Iterator[tuple[int, str]]:
    if not case.raised:
        yield 2, "the release hangs or dies"
        return
    raised = case.raised[0]
    quoted = re.findall(r"'([\w.-]+)'", raised.message) if _is(raised, "LookupError", "ValueError") else []
    if any(f'"{each}"' in change.added_text.replace("'", '"') and each in case.statement for each in quoted):
        yield -1, "the test asks for a key or a choice that the commit adds"
    elif not library_frames(raised, test, packages):
        return
    elif _REFUSAL.search(raised.message):
        yield -1, "the release refuses the call on purpose"
    elif _is(raised, *_ACCIDENTS) or "NoneType" in raised.message:
        yield 2, "the release crashes by accident"


def _is(raised: Raised, *classes: str) -> bool:
    return any(f"builtins.{name}" in raised.classes for name in classes)
