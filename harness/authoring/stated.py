"""What a report says of the setting in which its bug showed: versions, platform, address."""

import re

from packaging.version import InvalidVersion, Version

from harness.authoring.packages import spellings

_NUMBER = r"v?(\d+(?:\.\d+)+(?:\.?(?:a|b|rc|dev|post)\d+)*)(?!\.?\d|\.[x*])"
# "It worked with lib 1.1" names a release that does not have the bug.
_SAID_TO_WORK = re.compile(
    r"(?<!not )(?<!n't )(?<!longer )\b(?:work(?:s|ed|ing)?|runs|fine|fixed)(?: fine| well)?"
    r" (?:on|with|in|until) [\w-]+[ =]+v?\d[\d.]*",
    re.IGNORECASE,
)
_PLATFORMS = {
    "windows": r"\bwindows\b|\bwin(?:32|64|10|11)\b|\b[A-Z]:\\\w",
    "macos": r"\bmac ?os|\bos ?x\b|\bdarwin\b|\bmacbook|(?<![\w:])(?-i:/Users/)|/opt/homebrew/",
    "linux": r"\blinux\b|\b(?:ubuntu|debian|centos|fedora|rhel|wsl2?|colab)\b|/home/\w|/usr/lib/",
}


def stated_versions(text: str, package: str) -> list[str]:
    """The package's versions that the text names: those listed first, then those in prose."""
    names = "|".join(name.replace("-", "[-_. ]?") for name in spellings(package))
    name = rf"(?<![\w/\\.-])(?:{names})(?:\[[\w, -]*\])?"
    label = r"(?:[ .]_*version_*)?(?: \([^)\n]*\))?"
    forms = [
        rf"{name}{label}['\"]? ?(?:[:|]|={{1,3}}|\t|  )[ \t'\"]*{_NUMBER}",
        rf"^Name: {name}\nVersion: {_NUMBER}",
        rf"{name}\.__version__\)?\n'?{_NUMBER}",
        rf"^[ -]*{name},?{label} {_NUMBER}\S* *$",
        rf"{name},?{label}(?: is| was)?[ -]\(?{_NUMBER}",
    ]
    plain = _SAID_TO_WORK.sub("", re.sub(r"[*`]", "", text))
    found = (number for form in forms for number in re.findall(form, plain, re.IGNORECASE | re.MULTILINE))
    return list(dict.fromkeys(filter(_is_version, found)))


def stated_python(text: str) -> str | None:
    """The minor version of Python that the text states, or else that its paths show."""
    for version in stated_versions(text, "python"):
        if version.startswith("3."):
            return ".".join(map(str, Version(version).release[:2]))
    in_path = re.search(r"\bpython ?3\.?(\d{1,2})\b", text, re.IGNORECASE)
    return f"3.{in_path[1]}" if in_path else None


def stated_platform(text: str, paths: str) -> str | None:
    """The platform on a line that is labelled so, else that of the paths, else any named."""
    labelled = re.findall(r"^[-*#| ]*(?:OS|platform|system|operating system)\b.*", text, re.I | re.M)
    for evidence in (*(line.rpartition(":")[2] for line in labelled), paths, text):
        named = {
            found.start(): platform
            for platform, form in _PLATFORMS.items()
            if (found := re.search(form, evidence, re.IGNORECASE))
        }
        if named:
            return named[min(named)]
    return None


def stated_source(text: str) -> str | None:
    """The report's own address: one that opens the text. Any later one is a reference."""
    opening = "\n".join(text.strip().split("\n")[:3])
    found = re.search(r"^(?:\w+: *)?<?(https?://[^\s>]+/(?:issues|pull)/\d+)\S*$", opening, re.M)
    return found[1] if found else None


def _is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True
