"""Other kinds of index: HTML and flat pages, PyTorch's, private ones, and those behind a company's network."""

import hashlib
import os
import ssl
import subprocess
import sys

import pytest

from harness.environments.hashes import check_hash, pin_with_hash
from harness.environments.pages import parse_page
from harness.errors import HarnessError, Uninstallable
from harness.spec.matrix import Package


@pytest.fixture(autouse=True)
def lib(index):
    index.add("lib", "1.0")


def uv_toml(monkeypatch, tmp_path, text):
    (path := tmp_path / "settings" / "uv.toml").parent.mkdir()
    path.write_text(text)
    monkeypatch.setenv("UV_CONFIG_FILE", str(path))


def releases(commands, name="lib", **settings):
    return commands.environments(**settings).index.published(name)


def test_an_html_page_says_all_that_a_json_page_does(commands, index):
    index.metadata = True
    index.add("lib", "1.1+cpu", requires_python=">=3.8,<4", yanked=True)

    def files():
        found = [file for each in commands.environments().index.releases("lib") for file in each.files]
        return [(f.url, f.sha256, f.uploaded, f.requires_python, f.yanked, f.metadata_sha256) for f in found]

    from_json = files()
    index.html = True
    assert files() == from_json and all(from_json[1])


def test_links_follow_the_base_tag_and_another_hash_identifies_a_file():
    page = b'<base href="https://files.example/a/"><A HREF="Lib-1.0%2Bx.tar.gz#md5=ab">x</A><a href="lib2-1.zip">y</a>'
    (file,) = parse_page("lib", page, "https://index.example/lib/")
    assert (file.url, file.version) == ("https://files.example/a/Lib-1.0%2Bx.tar.gz", "1.0+x")
    assert file.id != parse_page("lib", page.replace(b"=ab", b"=cd"), "https://index.example/lib/")[0].id


@pytest.mark.parametrize("html", [False, True])
def test_listed_metadata_spares_downloading_wheels(commands, index, html):
    index.metadata, index.html = True, html
    index.add("top", "1.0", requires=["lib"])
    assert commands.versions("top") == {"lib": "1.0", "top": "1.0"}
    assert not [path for path in index.requests if path.endswith(".whl")]


def test_a_flat_index_of_uvs_and_a_find_links_page(commands, other_index, monkeypatch, tmp_path):
    other_index.add("flat", "1.0", requires=["lib"])
    assert releases(commands, "flat", find_links=(other_index.flat_url,)) == ["1.0"]
    uv_toml(monkeypatch, tmp_path, f'[[index]]\nurl = "{other_index.flat_url}"\nformat = "flat"\n')
    other_index.requests.clear()
    assert commands.versions("flat") == {"flat": "1.0", "lib": "1.0"}
    assert sum(path.endswith(".html") for path in other_index.requests) == 1


def test_a_path_in_uvs_settings_is_relative_to_their_file(commands, monkeypatch, tmp_path):
    uv_toml(monkeypatch, tmp_path, 'find-links = ["wheels"]\n')
    assert commands.environments().index.settings.find_links == ((tmp_path / "settings" / "wheels").as_uri(),)


@pytest.mark.parametrize("variable", ["PIP_EXTRA_INDEX_URL", "UV_INDEX"])
@pytest.mark.parametrize("credentials", [None, "me:right"])
def test_403_for_a_package_that_an_extra_index_lacks(commands, other_index, monkeypatch, variable, credentials):
    other_index.absent, other_index.credentials = 403, credentials
    other_index.add("tensors", "2.0+cu121", requires=["lib"])
    monkeypatch.setenv(variable, other_index.url.replace("://", f"://{credentials}@" if credentials else "://"))
    assert commands.versions("tensors") == {"lib": "1.0", "tensors": "2.0+cu121"}
    with pytest.raises(HarnessError, match=r"403.*no other index has typo"):
        commands.lock("typo")


def test_refused_credentials_do_not_let_a_public_namesake_in(commands, other_index, monkeypatch, tmp_path):
    other_index.status = 403
    url = other_index.url.replace("://", "://me:expired@")
    with pytest.raises(HarnessError, match="check the credentials"):
        releases(commands, extra=(url,))
    uv_toml(monkeypatch, tmp_path, f'[[index]]\nurl = "{url}"\nignore-error-codes = [403]\n')
    assert releases(commands) == ["1.0"]


def test_an_explicit_uv_index_gets_its_credentials_and_only_its_packages(commands, other_index, monkeypatch, tmp_path):
    other_index.credentials = "me:pä ss@"
    other_index.add("corp", "1.0")
    other_index.add("lib", "9.0")
    uv_toml(monkeypatch, tmp_path, f'[[index]]\nname = "our-own"\nurl = "{other_index.url}"\nexplicit = true\n')
    monkeypatch.setenv("UV_INDEX_OUR_OWN_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_OUR_OWN_PASSWORD", "pä ss@")
    commands.packages = {"corp": Package(index=other_index.url)}  # as a uv.lock names it
    assert commands.versions("corp", "lib") == {"corp": "1.0", "lib": "1.0"}


def test_two_indexes_on_one_server_keep_their_own_credentials(commands):
    urls = ("https://a:1@git.example/projects/1/simple", "https://b:2@git.example/projects/2/simple")
    credentials = commands.environments(extra=urls).index.http.credentials
    assert credentials.login("https://git.example/projects/1/files/x.whl") == ("a", "1")
    assert credentials.login("https://git.example/projects/2/simple/x/") == ("b", "2")
    assert credentials.login("https://other.example/projects/2/simple/x/") is None


def test_a_token_that_is_not_set_is_named(commands, index):
    index.credentials = "me:right"
    with pytest.raises(HarnessError, match="set the variable TOKEN"):
        releases(commands, default=index.url.replace("://", "://me:${TOKEN}@"))


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for keyring is a shell script")
@pytest.mark.parametrize("user", ["me@", ""])
def test_keyring_is_asked_when_the_index_wants_a_password(commands, index, monkeypatch, tmp_path, user):
    index.credentials = "me:right"
    (keyring := tmp_path / "keyring").write_text(
        f'#!/bin/sh\ncase "$*" in\n"get {index.url} me") echo right;;\n'
        f'"--mode=creds --output=json get {index.url}") echo \'{{"username": "me", "password": "right"}}\';;\n'
        "*) exit 1;;\nesac\n"
    )
    keyring.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("://", f"://{user}"))
    with pytest.raises(HarnessError, match="401"):
        releases(commands)
    monkeypatch.setenv("UV_KEYRING_PROVIDER", "subprocess")
    assert commands.versions("lib") == {"lib": "1.0"}


@pytest.mark.parametrize("setting", ["HTTP_PROXY", "PIP_PROXY", "http-proxy"])
def test_a_proxy_is_used_unless_the_host_is_exempt(commands, index, other_index, monkeypatch, tmp_path, setting):
    other_index.add("lib", "2.0")  # it answers a request that is meant for another server, as a proxy does
    proxy = "/".join(other_index.url.split("/")[:3])
    if setting.isupper():
        monkeypatch.setenv(setting, proxy)
    else:
        uv_toml(monkeypatch, tmp_path, f'{setting} = "{proxy}"\n')
    assert releases(commands) == ["2.0"] and other_index.requests == [f"{index.url}/lib/"]
    assert releases(commands, no_proxy="127.0.0.1") == ["1.0"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a test cannot add to the system's certificates")
@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_the_systems_certificates_are_trusted(commands, index, monkeypatch, tmp_path):
    subject = ("-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1")
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem")
    subprocess.run(["openssl", "req", "-x509", *key, *subject, "-out", "cert.pem"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    index.serve_tls(context)
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(HarnessError, match="certificate is not trusted"):
        releases(commands, default=index.url, certificates=None)
    assert releases(commands, default=index.url, certificates="cert.pem") == ["1.0"]
    index.add("lib", "2.0")
    assert releases(commands, default=index.url, certificates=None, insecure_hosts=("127.0.0.1",)) == ["1.0", "2.0"]
    index.add("lib", "3.0")
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")  # OpenSSL's own store; requests does not read it
    assert releases(commands, default=index.url, certificates=None) == ["1.0", "2.0", "3.0"]


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
def test_only_a_file_with_one_of_a_locks_hashes_is_taken(commands, index, hashed, algorithm):
    index.hashed = hashed
    index.add("lib", "1.0", build="pass")
    sdist, own = index.files["lib-1.0.tar.gz"], commands.environments().index
    pin = pin_with_hash(
        own, "lib", "1.0", {f"{algorithm}:{hashlib.new(algorithm, sdist).hexdigest()}"}, commands.python
    )
    assert (pin.file.filename, pin.file.sha256) == ("lib-1.0.tar.gz", hashlib.sha256(sdist).hexdigest())
    with pytest.raises(Uninstallable, match=r"lib-1\.0-py3-none-any\.whl does not have any hash"):
        pin_with_hash(own, "lib", "1.0", {f"{algorithm}:00"}, commands.python)
    with pytest.raises(Uninstallable, match="hash"):
        check_hash(own, pin, {f"{algorithm}:00"})
