import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from harness.errors import InputError
from harness.reports import junit, markdown
from tests.support.results import TWO_SYMPTOMS, store, summary

AWKWARD = [
    "<script>alert(1)</script> <img src=x> &amp; ]]> <!-- é",
    "a | b \\| c `d` ``` *e* _f_ ~~g~~ [h](i) ![j](k) $l$",
    "`</summary></details> # heading \\",
]


class Rendered(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_markdown_gives_the_answer_then_what_a_maintainer_needs(project):
    project.add(header='title = "It breaks"', symptom=TWO_SYMPTOMS)
    store(project, "BS.cc")
    page = markdown.render([summary(project)])
    assert page.startswith("## `bug`: It breaks\n\n**Fixed after tiny 1.1 and by 1.3**\n")
    for part in (
        "| 1.1 | 3.11 | reproduced | `KeyError: the second symptom` |\n| 1.3 - 1.4 | 3.11 | clean |  |",
        "Not tested in between: 1.2.",
        "helper 2.0 -> 2.1\ntiny 1.1 -> 1.3\n",
        "output of 1.0\nTypeError: the bug",
        "repro run bug --release 1.1 --platform linux",
        "steady==5\ntiny==1.0",
        "import tiny",
    ):
        assert part in page


@pytest.mark.parametrize("words", AWKWARD)
def test_a_title_and_an_output_stay_text(project, words):
    def page(id, words):
        project.add(id, f"# {words}\n", header=f'title = {json.dumps(words)}\naffected = ["<1"]')
        store(project, "B", id, detail=words, tail=f"```\n{words}\n````")
        return summary(project, id)

    harmless, awkward = page("harmless", "words"), page("awkward", words)
    shown = Rendered(markdown.render([awkward, awkward]))
    assert shown.tags == Rendered(markdown.render([harmless, harmless])).tags
    assert shown.texts.count(words) == 4  # of two repros: the title in the contents, and the detail
    assert f"```\n{words}\n````" in shown.texts
    failure = ElementTree.fromstring("\n".join(junit.render([awkward]))).find(".//failure")
    assert words in failure.text


def test_markdown_notifies_nobody():
    assert Rendered(markdown.text("@someone #12")).texts[0] == "@\u200bsomeone #\u200b12"


def test_long_markdown_is_cut_between_blocks():
    blocks = [markdown.fence("é" * 100)] * 10
    cut = markdown.fitted(blocks, 1000)
    assert len(cut.encode()) <= 1000 and cut.startswith("\n\n".join(blocks[:3])) and "left out" in cut


def test_the_table_needs_its_markers(project):
    with pytest.raises(InputError, match=r"README\.md: put the lines"):
        markdown.update_table(project.write("README.md", "# Title\n"), [])


def test_junit_fails_a_surprise_and_never_a_known_bug(project):
    project.add(header='affected = ["<1.2"]')
    store(project, "BccoB", tail="\x1b[0m\x00\ufffe")
    (suite,) = ElementTree.fromstring("\n".join(junit.render([summary(project)])))
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["5", "2", "2"]
    assert {case.get("name"): [(each.tag, each.get("message")) for each in case] for case in suite} == {
        "tiny 1.0 (linux)": [("skipped", "known bug: TypeError: the bug")],
        "tiny 1.1 (linux)": [("failure", "Surprise: tiny 1.1 is clean; expected reproduced")],
        "tiny 1.2 (linux)": [],
        "tiny 1.3 (linux)": [("skipped", "undecided (other): OSError: something else")],
        "tiny 1.4 (linux)": [("failure", "Surprise: tiny 1.4 is reproduced; expected clean")],
    }


def test_the_many_series_of_a_search_by_date_take_a_line_each(project):
    project.add(symptom=TWO_SYMPTOMS)
    for day in range(1, 7):
        store(project, "c" if day < 6 else "B", series={"as_of": f"2025-01-0{day}"})
    head, _, *lines = project.repro("report").out.splitlines()
    assert head.startswith("bug: clean on tiny 1.0 (5 series); reproduced on tiny 1.0 (")
    assert [line.split("  ")[2] for line in lines] == [*["clean"] * 5, "reproduced"]
