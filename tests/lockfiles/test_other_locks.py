"""Hashes, folders, variables, older Poetry locks, uv's conflicts and conda's lists; and inputs that once hung."""

import json

import pytest

from harness.errors import InputError
from harness.lockfiles import active
from harness.lockfiles.poetry_ranges import allows
from harness.lockfiles.read import LockFile


@pytest.fixture
def lock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def lock(text, **beside):
        for name, content in {"lock": text, **beside}.items():
            (tmp_path / name.replace("_", ".")).write_text(content, "utf-8")
        return LockFile("lock")

    return lock


def pins(lock, python="3.10", os="linux", **more):
    return " ".join(sorted(map(str, lock.on(python, os, **{"arch": "x86_64", **more}).pins)))


POETRY_END = '[metadata]\npython-versions = "{}"\ncontent-hash = "0"\n'
UV_APP = 'version = 1\n{}\n[[package]]\nname = "app"\nsource = {{ virtual = "." }}\n'
REGISTRY = 'source = { registry = "https://index.example/simple" }\n'


@pytest.mark.parametrize(
    "text",
    [
        "a==1 --hash=sha256:AA \\\n  --hash sha256:bb\nb==1\n",
        UV_APP.format("")
        + f'dependencies = [{{ name = "a" }}]\n[[package]]\nname = "a"\nversion = "1"\n{REGISTRY}'
        + 'sdist = { hash = "sha256:aa" }\nwheels = [{ hash = "sha256:bb" }]\n',
        '[[package]]\nname = "A"\nversion = "1"\n'
        + POETRY_END.format("*")
        + '[metadata.files]\na = [{file = "x", hash = "sha256:aa"}, {file = "y", hash = "sha256:bb"}]\n',
        'lock-version = "1.0"\ncreated-by = "x"\n[[packages]]\nname = "a"\nversion = "1"\n'
        'sdist = { path = "a-1.tar.gz", hashes = { sha256 = "aa" } }\n'
        'wheels = [{ path = "a-1-py3-none-any.whl", hashes = { sha256 = "bb" } }]\n',
    ],
)
def test_every_kind_of_lock_gives_its_hashes(lock, text):
    assert lock(text).on("3.10", "linux").hashes == {"a": {"sha256:aa", "sha256:bb"}}


def test_a_folder_is_named_by_the_lock_or_by_its_own_files(lock, tmp_path):
    own = {
        "a/pyproject.toml": '[project]\nname = "A_a"\n',
        "b/setup.cfg": "[options]\nname = no\n[metadata]\nauthor = x\nname = bb\n",
        "c/setup.py": 'Extension(name="no")\nsetup(\n    name="cc",\n)\n',
        "f/setup.py": "setup(name=NAME)\n",
    }
    for name, text in own.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    text = f"-e ./a\n./b\n-e c[x]\n-e ./d#egg=dd\nee @ {(tmp_path / 'e').as_uri()}\n./f\n"
    contents = lock(text).on("3.10", "linux")
    named = {name: folder.name for name, folder in contents.folders.items()}
    assert named == {"a-a": "a", "bb": "b", "cc": "c", "dd": "d", "ee": "e"}
    assert [folder.name for folder in contents.unnamed_folders] == ["f"]


def test_variables_are_expanded_as_pip_does_and_secrets_are_not_shown(lock, monkeypatch):
    for name, value in {"TOKEN": "hunter2", "V": "1.5"}.items():
        monkeypatch.setenv(name, value)
    text = (
        "-i https://me:${TOKEN}$V@a.example --trusted-host a.example\na==${V}\nb @ git+https://${TOKEN}@b.example/b\n"
    )
    contents = lock(text).on("3.10", "linux")
    assert (contents.index, contents.trusted_hosts) == ("https://me:hunter2$V@a.example", ("a.example",))
    a, b = sorted(contents.pins, key=str)
    assert (a.version, b.address) == ("1.5", "git+https://hunter2@b.example/b")
    assert "hunter2" not in f"{b!r} {b} {b.label}"


def test_markers_follow_an_exact_python_and_the_interpreters_processor(lock):
    found = lock('a==1; python_full_version < "3.7.4"\nb==1; platform_machine == "arm64"\nc==1\n')
    assert pins(found, "3.7.3", "macos") == "a==1 c==1"
    assert pins(found, "3.7", "macos", arch="aarch64") == "b==1 c==1"


@pytest.mark.parametrize(
    ("constraint", "admitted"),
    [
        ("~3.10", "3.10"),
        ("~3.10.4", "3.10"),
        ("^3.10", "3.10 3.11 3.12"),
        ("3.10.*", "3.10"),
        ("3.11", "3.11"),
        ("3.9.7", "3.9"),
        (">=3.10 <3.12", "3.10 3.11"),
        (">= 3.9, <= 3.10", "3.9 3.10"),
        ("~3.9 || ~3.12", "3.9 3.12"),
        ("*", "3.9 3.10 3.11 3.12"),
    ],
)
def test_poetrys_python_constraints(lock, constraint, admitted):
    found = lock(POETRY_END.format(constraint))
    assert " ".join(filter(found.admits, ("3.9", "3.10", "3.11", "3.12"))) == admitted


def test_poetrys_caret_holds_the_first_part_that_is_not_zero():
    assert [allows("^0.2.3", each) for each in ("0.2.2", "0.2.9", "0.3")] == [False, True, False]


def poetry_package(name, version, more=""):
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\n{more}\n'


OLD_POETRY = (
    poetry_package(
        "web",
        "1.0",
        "[package.dependencies]\nnum = [\n"
        """{version = "<2", markers = 'python_version < "3.11"'},\n"""
        """{version = ">=2", markers = 'python_version >= "3.11"'}]""",
    )
    + poetry_package("num", "1.5")
    + poetry_package("num", "2.1")
    + poetry_package("net", "2.0")
    + poetry_package(
        "net", "2.0+cpu", '[package.source]\ntype = "legacy"\nurl = "https://c.example"\nreference = "cpu"'
    )
    + poetry_package("backport", "1.0")
    + poetry_package("speed", "1.0", "optional = true")
    + poetry_package("docs", "1.0", 'category = "dev"\n[package.dependencies]\ntheme = "*"')
    + poetry_package("theme", "1.0", 'category = "dev"\n[package.dependencies]\ndocs = "*"')
    + '[extras]\nfast = ["speed"]\n'
    + POETRY_END.format("^3.8")
)
OLD_PROJECT = """
[tool.poetry.dependencies]
python = "^3.8"
web = "^1"
net = [{version = "2.0", platform = "linux", source = "cpu"}, {version = "2.0", platform = "darwin", source = "PyPI"}]
backport = {version = "*", python = "~3.8"}
speed = {version = "*", optional = true}
[tool.poetry.group.docs.dependencies]
docs = "*"
"""


def test_an_older_poetry_lock_is_walked_with_the_projects_own_requirements(lock, monkeypatch):
    found = lock(OLD_POETRY, pyproject_toml=OLD_PROJECT)
    assert pins(found) == "docs==1.0 net==2.0+cpu num==1.5 speed==1.0 theme==1.0 web==1.0"
    assert pins(found, "3.8", "macos", groups=["main"]) == "backport==1.0 net==2.0 num==1.5 web==1.0"
    assert pins(found, "3.12", extras=["fast"]) == "net==2.0+cpu num==2.1 speed==1.0 web==1.0"
    monkeypatch.setenv("POETRY_HTTP_BASIC_CPU_USERNAME", "me")
    assert found.on("3.10", "linux").sources == {"net": "https://me:@c.example"}


def test_an_older_poetry_lock_alone_loses_no_cycle(lock):
    assert "docs==1.0" in pins(lock(OLD_POETRY)) and "docs==1.0" not in pins(lock(OLD_POETRY), groups=["main"])


def test_uvs_conflicting_groups_are_named_and_the_default_one_is_taken(lock, caplog):
    conflicts = 'conflicts = [[{ package = "app", group = "cpu" }, { package = "app", group = "gpu" }]]'
    text = UV_APP.format(conflicts) + (
        """dependencies = [{ name = "a" }, { name = "b", marker = "extra != 'group-3-app-gpu'" }]\n"""
        '[package.dev-dependencies]\ncpu = [{ name = "c" }]\ngpu = [{ name = "g" }]\ndev = []\n'
    )
    text += "".join(f'[[package]]\nname = "{name}"\nversion = "1"\n{REGISTRY}' for name in "abcg")
    assert pins(lock(text)) == "a==1 b==1" and "--group cpu, --group gpu" in caplog.text
    assert pins(lock(text), groups=["gpu", "dev"]) == "a==1 g==1"
    assert pins(lock(text, pyproject_toml='[tool.uv]\ndefault-groups = ["cpu"]\n')) == "a==1 b==1 c==1"


CHANNEL = "https://conda.example/main/linux-64"
CONDA = {"python": "3.9.18", "pytorch": "2.1.0", "openssl": "1.1.1w"}
CONDA_LISTS = [
    "# packages in environment at /opt/env:\n#\n# Name Version Build Channel\n"
    + "".join(f"{name}     {version}   h1_0\n" for name, version in CONDA.items())
    + "Gym  0.21.0  pypi_0  pypi\n",
    'List of packages in environment: "/opt/env"\n\n  Name  Version  Build  Channel\n───────\n'
    + "".join(f"  {name}  {version}  h1_0  main\n" for name, version in CONDA.items())
    + "  gym  0.21.0  pypi_0  pypi\n",
    "# platform: linux-64\n" + "".join(f"{n}={v}=h1_0 \n" for n, v in CONDA.items()) + "gym=0.21.0=pypi_0 \n",
    "name: rl\ndependencies:\n"
    + "".join(f"  - {name}={version}=h1_0\n" for name, version in CONDA.items())
    + "  - pip:\n      - gym==0.21.0\n",
    json.dumps(
        [{"name": n, "version": v, "dist_name": f"{n}-{v}-h1_0"} for n, v in CONDA.items()]
        + [{"name": "gym", "version": "0.21.0", "channel": "pypi"}]
    ),
    "version: 6\nenvironments:\n  default:\n    channels: []\n    packages:\n      linux-64:\n"
    + "".join(f"      - conda: {CHANNEL}/{name}-{version}-h1_0.conda\n" for name, version in CONDA.items())
    + "      - pypi: https://files.example/gym-0.21.0.tar.gz\npackages:\n"
    + "".join(f"- conda: {CHANNEL}/{name}-{version}-h1_0.conda\n" for name, version in CONDA.items())
    + "- pypi: https://files.example/gym-0.21.0.tar.gz\n  name: gym\n  version: 0.21.0\n",
]


@pytest.mark.parametrize("text", CONDA_LISTS)
def test_condas_and_pixis_records_name_python_packages_and_their_python(lock, text):
    found = lock(text)
    assert pins(found) == "gym==0.21.0 python==3.9.18 torch==2.1.0"
    assert found.on("3.9", "linux").conda == {"python", "torch"} and found.compiled_for == "3.9"


def test_an_explicit_conda_list_and_pixis_own_names(lock):
    assert pins(lock(f"@EXPLICIT\n{CHANNEL}/ray-default-2.9.0-py39_0.tar.bz2#abc\n")) == "ray==2.9.0"
    listed = f"\n- conda: {CHANNEL}/pytorch-2.1.0-h1_0.conda\n"
    pixi = lock(CONDA_LISTS[-1].replace(listed, f"{listed}  purls:\n  - pkg:pypi/tensors?source=hash-mapping\n"))
    assert "tensors==2.1.0" in pins(pixi)
    with pytest.raises(InputError, match="locked for linux-64, and not for win-64"):
        pins(pixi, os="windows")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dependencies:\n  - numpy=1.26\n", '"numpy=1.26" is not pinned'),
        ("a=1=h\nb>=2\n", r':2: "b>=2" is not pinned'),
        ("a==1 --hash=abc\n", ':1: "abc" is not a hash'),
        ("version = 1\nx = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("version = 1\n" + "a." * 100_000 + "a = 1", ":2: a key has more than 64 parts"),
        ("a==1; " + "(" * 5000 + "os_name == 'a'" + ")" * 5000, "nested too deeply|is not a pin"),
        ("dependencies:\n  - " + "[" * 5000, "nested too deeply|not valid YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_cause(lock, text, message):
    with pytest.raises(InputError, match=message):
        pins(lock(text))


def test_inputs_that_would_take_hours_in_quadratic_or_exponential_time(lock):
    includes = {f"r{n}_txt": f"-r r{n + 1}.txt\n" * 2 for n in range(60)}
    assert pins(lock("-r r0.txt\n" + "\n" * 300_000, r60_txt="a==1\n", **includes)) == "a==1"


def test_an_editable_install_is_found_and_is_no_release(tmp_path, monkeypatch):
    site = tmp_path / "lib" / "python3.11" / "site-packages"
    for name, text in {
        site / "a-1.dist-info" / "METADATA": "Name: a\nVersion: 1\n",
        site / "b-1.dist-info" / "METADATA": "Name: b\nVersion: 1\n",
        site / "b-1.dist-info" / "direct_url.json": "{}",
        site / "c.egg-link": f"{tmp_path / 'checkout'}\n.",
        tmp_path / "checkout" / "c.egg-info" / "PKG-INFO": "Name: c\nVersion: 2\n",
        tmp_path / "checkout" / "c.egg-info" / "SOURCES.txt": "c.py\n",
    }.items():
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(text)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    assert (active.active_packages(), active.active_unpublished()) == ({"a": "1", "b": "1", "c": "2"}, {"b", "c"})
