"""Takes local paths, passwords and tokens out of what is written for others to read."""

import ntpath
import re

_WEB = re.compile(r"(?:https?|ftps?|sftp|ssh|git)://", re.IGNORECASE)
_LOGIN = re.compile(r"(^|//)(?:[^/\s]*@|[^/\s:@]+:(?!//|\d+/)[^@\s]*@(?:[^/\s]*@)?)")
"""The `name:password@` before a host. The second form is for a password with a slash in it."""
_ADDRESS = re.compile(r"\w+://|/|\S+@|[^\s/]+\.\w+[/?]")
_PARAMETERS = re.compile(r"[?#;]")
_NAMES_A_PAGE = re.compile(r"(?:lang|language|locale|hl|gl|region|country|page)=[\w-]{1,12}", re.IGNORECASE)
_ADDRESS_OR_PATH = re.compile(
    r"""(?<![\w.+-])[a-z][\w.+-]*://[^\s"]+|(?<=')(?:/|[a-z]:\\)[^'\n]+(?=')|(?<![^\s("])(?:~?/|[a-z]:\\)[^\s"]+""",
    re.IGNORECASE,
)


def public_url(url: str) -> str:
    """Return an address without its login, fragment and parameters, but for those that choose a language or a page.

    Any other parameter may be a token, whatever its name. A `file:` or `s3:` address is cut to its file's name.
    """
    if url.startswith("/") or ("://" in url and not _WEB.match(url)):
        return _file_name(_PARAMETERS.split(url)[0])
    address, *parameters = _PARAMETERS.split(_LOGIN.sub(r"\1", url))
    kept = [each for part in parameters for each in part.split("&") if _NAMES_A_PAGE.fullmatch(each)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def public_source(source: str) -> str:
    """Return the last part of a path, or a web address as `public_url` does."""
    return public_url(source) if "://" in source else _file_name(source)


def public_name(site: str) -> str:
    """Return a site's name, which a user's table may give as a whole address, as `public_url` does."""
    return public_url(site) if _ADDRESS.match(site) else site


def public_text(text: str) -> str:
    """Return a message or a cell with each address and absolute path in it cut as `public_source` does."""
    return _ADDRESS_OR_PATH.sub(lambda found: public_source(found[0]), text)


def _file_name(path: str) -> str:
    return ntpath.basename(path.rstrip("/\\"))  # This module splits at both kinds of slash.
