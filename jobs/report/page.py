"""Puts the script, the styles, the libraries and some data into one page."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
import msgspec
from markupsafe import Markup

_HERE = Path(__file__).parent
_MODULE_SYNTAX = re.compile(r'^import [^;]* from "[^"]+";\n|^export ', re.MULTILINE)


def page(about: dict[str, Any], inline: dict[str, str], first_sites: list[str]) -> bytes:
    """Return the HTML of a report or a case file. `first_sites` are named for a reader whose browser runs no script."""
    scripts = _scripts()
    html = _template("page.html").render(
        about=msgspec.to_builtins(about),
        inline=inline,
        first_sites=first_sites,
        style=Markup("\n".join(map(_read, sorted(_HERE.glob("style/*.css"))))),
        scripts=list(map(Markup, scripts)),
        hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        licences=_read(_HERE / "vendor" / "LICENSES.txt"),
    )
    return html.encode()


def link_page(site: str) -> bytes:
    """Return the HTML of a page that redirects to a site in the report."""
    address = "../index.html#" + urlencode({"view": "site", "site": site})
    return _template("link.html").render(site=site, address=address).encode()


@cache
def _scripts() -> list[str]:
    """Return the libraries, and our modules joined into one function, since a browser loads no modules from a disk.

    So the modules' top-level names must all differ.
    """
    modules = sorted(_HERE.glob("script/**/*.js"), key=lambda path: (path.name == "main.js", path.parent, path))
    ours = "".join(_MODULE_SYNTAX.sub("", _read(path)) for path in modules)
    return [*map(_read, sorted(_HERE.glob("vendor/*.js"))), f'(() => {{\n"use strict";\n{ours}}})();\n']


@cache
def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template(name)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
