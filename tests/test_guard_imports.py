import pytest

from harness.trials.guard_imports import guard_imports


def run(source):
    names = {}
    exec(guard_imports(source), names)
    return names


def test_only_the_code_that_uses_a_missing_name_fails():
    names = run(
        "from click import (\n    echo,  # old\n    newer,\n)\nimport not_installed as other\n"
        "def old(): return echo\ndef new(): return newer, other\n"
    )
    assert names["old"]().__name__ == "echo"
    assert names["old"].__code__.co_firstlineno == 6
    with pytest.raises(NameError, match="newer"):
        names["new"]()


@pytest.mark.parametrize(
    "source",
    [
        "import not_installed\n",
        "from click import newer\n",
        "import click.newer\nclick\n",
        "from click import newer\ndef test():\n    with pytest.raises(Exception):\n        newer()\n",
    ],
)
def test_an_import_stays_where_a_test_could_pass_without_it(source):
    with pytest.raises(ImportError):
        run(source)
