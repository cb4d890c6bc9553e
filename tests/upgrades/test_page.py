"""The site's page for an upgrade reads what `repro upgrade --json` really prints."""


def test_the_page_names_the_break_and_links_to_a_known_bug(project, index, upgrade):
    index.history("tiny", "cB")
    upgrade.locks("tiny==1.0", "tiny==1.1")
    project.add()
    project.write("use.py", "import tiny\ntiny.work()\n")
    project.write("upgrade.json", upgrade("--json").out)
    project.repro("report", "--format", "html", "--upgrade", "upgrade.json")
    page = (project.root / "site" / "upgrade.html").read_text("utf-8")
    for shown in ("<h2>tiny 1.1</h2>", "passes on 1.0", "<code>use.py:2</code>", 'href="bugs/bug.html"', "tiny==1.0"):
        assert shown in page
