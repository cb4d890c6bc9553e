import pytest

from harness.authoring.header import with_key

BEFORE = """\
#!/usr/bin/env python
# /// script
# dependencies = [ 'lib' ]   # spaced
#
# [tool.other]
# affected = "not ours"
#
# [tool.repro]
# title = '''two
# affected = lines'''
# subject = "lib"
"""
AFTER = """\
#
# # About the symptom, with \u2028 and é.
# [[tool.repro.symptom]]
# raises = "KeyError"
# ///
# affected = ["a comment in the body"]
print(1)"""
NEW = '# affected = ["<2"]\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", NEW),
        ("# affected = []\n", NEW),
        ("# 'affected'='<1'   # why\n", '# affected = ["<2"]   # why\n'),
        ('# affected = [\n#   "<1",  # why\n#\n#   "#]",\n# ]\n', "# # why\n" + NEW),
    ],
)
def test_only_the_key_changes(old, new, newline):
    script, expected = ((BEFORE + key + AFTER).replace("\n", newline) for key in (old, new))
    assert with_key(script, "affected", ["<2"], after=["subject", "releases"]) == expected


def test_a_long_list_gets_a_line_per_item():
    entries = [{"releases": f"=={n}", "platform": "windows"} for n in range(3)]
    lines = "".join(f'#   {{ releases = "=={n}", platform = "windows" }},\n' for n in range(3))
    written = with_key(BEFORE + NEW + AFTER, "affected", entries)
    assert written == f"{BEFORE}# affected = [\n{lines}# ]\n{AFTER}"


def test_a_layout_with_no_line_for_the_key_is_declined():
    as_tables = BEFORE + '# [[tool.repro.affected]]\n# releases = "<1"\n' + AFTER
    assert with_key(as_tables, "affected", ["<2"], after=["subject"]) is None
