"""The id of the cleaner: a hash of its code, its data and the versions of its parsers."""

from importlib.metadata import version

from smallprint.conf.errors import EngineError
from smallprint.conf.identity import source_digest
from smallprint.conf.settings import fingerprint

_SOURCES = (
    "udfs/clean",
    "udfs/text",
    "conf/settings.py",
    "jobs/clean/documents.py",
    "models/common.py",
    "models/common_weights/gate.npz",
    "models/common_weights/audience.npz",
    "conf/audience.py",
    "conf/lexicons/audience.toml",
)
_LIBRARIES = (
    "chardet",
    "cmarkgfm",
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
CLEANER = fingerprint(source_digest(*_SOURCES), PARSERS, length=8)
"""When it changes, lakes clean their inputs again."""


def require_parsers(expected: tuple[str, ...]) -> None:
    """On a worker, with the driver's `PARSERS`. Otherwise one run would store the output of two cleaners."""
    if others := [parser for parser in expected if parser not in PARSERS]:
        raise EngineError(f"A worker's parsers differ from the driver's. On it, run: pip install {' '.join(others)}")
