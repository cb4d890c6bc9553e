"""Fills the templates. Style, script and data are inside each page, so one file can be sent on its own."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from harness import __version__
from harness.files import write_atomically
from harness.reports.findings import web_address
from harness.reports.sentence import counted, listed

_SCRIPTS = {"index": ("lookup.js", "answer.js", "index.js"), "bug": ("bug.js",), "upgrade": ()}
_DATA = b'<script type="application/json" id="data">'


def write_page(kind: str, path: Path, data: object = None, **values: object) -> None:
    """Write the page of one template. Its script finds `data` as JSON."""
    script, script_hash = _script(kind)
    page = _templates().get_template(f"{kind}.html").render(script=script, script_hash=script_hash, **values)
    # The data of a large ledger is most of a page, and is kept out of the template, which would copy it many times.
    before, after = page.encode().split(_DATA)
    write_atomically(path, b"".join([before, _DATA, msgspec.json.encode(data).replace(b"<", b"\\u003c"), after]))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"counted": counted, "listed": listed, "web_address": web_address}
    templates.globals |= {"version": __version__, "style": _asset("style.css")}
    return templates


@cache
def _script(kind: str) -> tuple[Markup, str]:
    """Return a page's script, and the hash by which its security policy admits that script alone."""
    script = Markup("\n").join(map(_asset, ("shared.js", *_SCRIPTS[kind])))
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _asset(name: str) -> Markup:
    return Markup((Path(__file__).parent / "templates" / name).read_text("utf-8"))
