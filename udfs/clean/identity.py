"""The id of the cleaner, and the versions of its parsers, which a lake records but which are no part of the id."""

from importlib.metadata import version

from smallprint.conf.errors import EngineError
from smallprint.conf.settings import fingerprint
from smallprint.models.identity import basis_of

_LIBRARIES = (
    "chardet",
    "cmarkgfm",
    "ftfy",
    "lxml",
    "mammoth",
    "openpyxl",
    "publicsuffixlist",
    "py3langid",
    "pypdfium2",
    "pyspellchecker",
    "python-dateutil",
    "selectolax",
    "warcio",
)
PARSERS = tuple(f"{name}=={version(name)}" for name in _LIBRARIES)
CLEANER = fingerprint(basis_of("clean"), length=8)
"""When it changes, lakes clean their inputs again."""


def require_parsers(expected: tuple[str, ...]) -> None:
    """Stop a worker whose parsers differ from the driver's, so that one run stores the output of one cleaner."""
    if others := [parser for parser in expected if parser not in PARSERS]:
        raise EngineError(f"A worker's parsers differ from the driver's. On it, run: pip install {' '.join(others)}")
