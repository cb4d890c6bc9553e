BODY = """
import os, tiny
print("had bytecode:", os.path.exists(tiny.__cached__))
"""


def test_what_one_release_imported_is_compiled_before_the_next_runs(project, index):
    project.empty_cache()
    index.history("tiny", "cB")
    project.add(body=BODY, symptom='output = "had bytecode: False"')
    assert project.repro("run", "bug", "--release", "1.0", "--json").cell["outcome"] == "reproduced"
    assert project.repro("run", "bug", "--release", "1.1", "--json").cell["outcome"] == "clean"
