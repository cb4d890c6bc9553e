from harness.environments.cache import disk_use

HEAVY = {"tiny/weights": "x" * 2 * 10**6}


def test_a_sweep_larger_than_the_budget_evicts_as_it_goes(project, index):
    index.history("tiny", "BBBBcccc", files=HEAVY)
    project.add()
    project.empty_cache()
    unpacked = []

    class Files(dict):
        def __getitem__(self, name):
            unpacked.append(len(list(project.cache.glob("wheels/*"))))
            return super().__getitem__(name)

    index.files = Files(index.files)
    run = project.repro("matrix", "--jobs", "1", "--json", env={"REPRO_CACHE_BUDGET": "9MB"})
    assert list(run.outcomes.values()) == ["reproduced"] * 4 + ["clean"] * 4
    assert 0 < max(unpacked) <= 4
    assert disk_use(project.cache / "wheels") < 9 * 10**6


def test_gc_shows_and_frees_and_results_stay(project, index):
    index.history("tiny", "Bc", files=HEAVY)
    project.add()
    project.empty_cache()
    project.repro("matrix")
    assert project.repro("gc").out.startswith("nothing to free: 4.")
    assert project.repro("gc", "--to", "3MB", "--dry-run").out.startswith("would free 2.")
    assert 2 * 10**6 < project.repro("gc", "--to", "3MB", "--json").json["size"] < 3 * 10**6
    assert project.repro("gc", "--all", "--json").json["size"] == 0
    assert disk_use(project.cache) < 10**5
    assert all(cell["stored"] for cell in project.repro("matrix", "--json").json["cells"])
