"""Makes text safe to print: a file's name or a policy must not steer the terminal."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return one line in which each control character, and each that reorders the line, is a question mark."""
    return _CONTROL.sub("?", text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
