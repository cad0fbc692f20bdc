"""Finds the few places worth a regular expression. RE2 passes over a text many times faster than `re` does.

`re` has the last word on whatever it finds.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import re2

from smallprint.udfs.text.segment import Segment

_OPTIONS = re2.Options()
_OPTIONS.log_errors, _OPTIONS.never_capture = False, True
_PIECE = re.compile(r"\[(?:\\.|[^\]])*\]|\\.|\(\?!|.", re.S)
# To RE2 a word is ASCII.
_WIDENED = {r"\w": r"[\w[:^ascii:]]"}


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


@cache
def _quick(pattern: str) -> Any:
    """Compile the pattern for RE2. One that RE2 cannot express, such as a look-behind, matches everywhere instead."""
    is_verbose, skipped_depth, widened = pattern.startswith("(?x)"), 0, ""
    for piece in _PIECE.findall(pattern.removeprefix("(?x)")):
        if skipped_depth or piece == "(?!":  # Without a negative look-ahead a pattern only matches more.
            skipped_depth += piece.startswith("(") - (piece == ")")
        elif not (is_verbose and piece.isspace()):
            widened += _WIDENED.get(piece, piece)
    try:
        return re2.compile(f"(?m){widened}".encode(), _OPTIONS)
    except re2.error:
        return re2.compile(b"")


@cache
def _quick_set(patterns: tuple[str, ...]) -> Any:
    """Compile the patterns for RE2 to search for all of them in one pass."""
    together = re2.Set.SearchSet(_OPTIONS)
    for pattern in patterns:
        together.Add(_quick(pattern).pattern)
    together.Compile()
    return together


def may_match(pattern: str, text: str) -> bool:
    """Return False if the pattern surely has no match in the text."""
    return _quick(pattern).search(_encoded(text)) is not None


def judged_lines(segments: Sequence[Segment]) -> list[str]:
    """Return a line for each segment. Those of a cookie dialog are left empty, as they are no part of the policy."""
    return ["" if kind == "dialog" else text for text, _, kind, _ in segments]


class Searchable:
    """Lines of text, encoded once so that many patterns can be searched for in them."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines, encoded = lines, [line.encode("utf-8", "replace") for line in lines]
        self._text, self._starts = b"\n".join(encoded), [0, *accumulate([len(line) + 1 for line in encoded])]

    def matching(self, pattern: str) -> list[int]:
        """Return the positions of the lines that match."""
        return list(self._matching(pattern))

    def first_of_each(self, patterns: tuple[str, ...]) -> list[int | None]:
        """Return, for each pattern, the position of the first line that matches, or None."""
        likely = set(_quick_set(patterns).Match(self._text) or ())
        return [next(self._matching(each), None) if at in likely else None for at, each in enumerate(patterns)]

    def _matching(self, pattern: str) -> Iterator[int]:
        quick, search, at = _quick(pattern).search, re.compile(pattern).search, 0
        while at < len(self._lines) and (found := quick(self._text, self._starts[at])):
            at = bisect_right(self._starts, found.start())
            if search(self._lines[at - 1]):
                yield at - 1


class Phrases:
    """A set of phrases, all of which are searched for in one pass over a text."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases, self._set = sorted(set(phrases)), re2.Set.SearchSet(_OPTIONS)
        for phrase in self._phrases:
            self._set.Add(re2.escape(phrase.encode()))
        self._set.Compile()

    def found_in(self, text: str) -> frozenset[str]:
        return frozenset(self._phrases[at] for at in self._set.Match(_encoded(text)) or ())
