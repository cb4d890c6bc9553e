"""The search, with an oracle that runs candidates in this process against two versions of a module `tiny`."""

import ast
import sys
import textwrap
import types
from pathlib import Path

import pytest

from harness.shrinking import dependencies, reduce
from harness.shrinking.kept import Kept, is_assertion, seeding_statements
from harness.shrinking.names import undefined
from harness.shrinking.recording import Recording
from harness.shrinking.syntax import statements
from harness.shrinking.text import count_lines, lay_out, parse, render


def tree_of(code):
    return parse(textwrap.dedent(code), Path("script.py"))


def kept_of(tree):
    return Kept(tree, [each for each in statements(tree) if is_assertion(each)][:1], seeding_statements(tree), ["tiny"])


class InProcess:
    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch

    def raised(self, tree, buggy):
        def work(value, seed=None, colour=None):
            if buggy and value == 3:
                raise OverflowError
            return 42

        self.monkeypatch.setitem(sys.modules, "tiny", types.SimpleNamespace(work=work, seed=lambda number: None))
        try:
            exec(render(tree), {"__name__": "__main__", "print": lambda *words: None})
        except Exception as error:
            return type(error)
        return None

    def accepts(self, tree):
        return self.raised(tree, True) is OverflowError and self.raised(tree, False) is None

    def record(self, tree):
        return Recording()


def test_classes_and_functions_are_taken_apart_under_their_own_names(monkeypatch):
    tree = tree_of("""
        import json
        import tiny

        class Settings:
            def __init__(self, size):
                self.size = size
                self.log = []

        class Job:
            def __init__(self, settings):
                self.settings = settings

            def run(self, label):
                self.settings.log.append(json.dumps(label))
                return tiny.work(self.settings.size, seed=7, colour="red")

        def main():
            tiny.seed(1)
            job = Job(Settings(3))
            try:
                answer = job.run("first")
            finally:
                print("done")
            assert answer == 42, "no answer"  # what the report expects

        if __name__ == "__main__":
            main()
    """)
    reducer = reduce.Reducer(tree, kept_of(tree), InProcess(monkeypatch))
    reducer.reduce(reduce.STRUCTURE, reduce.DETAILS)
    reducer.reduce(reduce.FOLDS, reduce.IMPORTS)
    assert lay_out(reducer.best).split("\n") == [
        *("import tiny", "", "tiny.seed(1)", "answer = tiny.work(3, seed=7)"),
        *('assert answer == 42, "no answer"  # what the report expects', ""),
    ]


def test_an_assertion_that_no_longer_depends_on_the_subject_is_lost():
    tree = tree_of("import tiny\ntiny.work(3)\nanswer = tiny.work(1)\nassert answer")
    kept, frozen = kept_of(tree), tree_of("answer = 42").body
    assert kept.holds(ast.Module([tree.body[0], *tree.body[2:]], []))
    assert not kept.holds(ast.Module([*tree.body[:2], *frozen, tree.body[3]], []))


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("a = f(a)", {"a", "f"}),
        ("def g(x):\n    return [x + y + z for y in x]\ng(1)", {"z"}),
        ("def g():\n    return later\nlater = 1", set()),
        ("class A:\n    def m(self):\n        self.a = self.b", {"self.b"}),
    ],
)
def test_names_that_are_read_before_they_are_bound(code, names):
    assert undefined(tree_of(code)) == names


def test_literals_keep_their_spelling_and_a_long_line_is_broken():
    code = '''x = 1e-8, 0xFF, r"\\d", 'é', f"{x['a']!r}"\ntext = """a\n# b\nc"""\n'''
    assert lay_out(tree_of(code)) == code
    long = lay_out(tree_of(f"x = {list(range(1000, 1050))}"))
    assert count_lines(long) == 3 and ast.literal_eval(long[4:]) == list(range(1000, 1050))


def test_dependencies_are_dropped_from_a_list_over_several_lines():
    header = '# /// script\n# dependencies = [\n#   "a[x]",\n#   "b",  # why\n# ]\n# [tool.repro]  # ours\n# ///\n'
    assert (
        dependencies.without(header, ["b"])
        == '# /// script\n# dependencies = ["a[x]"]\n# [tool.repro]  # ours\n# ///\n'
    )
