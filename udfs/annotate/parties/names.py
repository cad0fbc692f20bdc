"""Finds every proper name in a text by its form: the candidates among which the model picks the receivers."""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from smallprint.conf.companies import Company
from smallprint.udfs.text.segment import Segment

_REST_OF_WORD = r"\w*(?:[.&-]\w+)*\+?"
_CAPITALISED_RUN = re.compile(rf"[A-Z]{_REST_OF_WORD}(?: (?:& )?[a-z]{{0,2}}[A-Z]{_REST_OF_WORD}){{0,7}}")
_LONGEST_PREFIX = 6
"""The most characters before a name's first capital, as in "comScore" and "33Across"."""
_LONGEST_LISTED, _LONGEST_NAME = 3, 5
_NO_PART_OF_A_NAME = frozenset(
    """inc llc ltd limited gmbh corp corporation plc ag bv b.v sa s.a sas co privacy policy policies notice statement
    cookie cookies terms website websites site sites opt-out the a an and or of to by for with in on from our your we
    you if this these""".split()
)
_REMEMBERED = 100_000


class Name(NamedTuple):
    """A proper name, as the list spells it or else as the text does."""

    text: str
    head: str
    """The word, in lower case, by which the name's variants are counted together. For a listed name, its owner."""
    listed: Company | None


class NameMention(NamedTuple):
    """A name at the characters `start` to `end` of the segment at `position`."""

    name: Name
    position: int
    start: int
    end: int


def spelling_key(name: str) -> str:
    """Return a name without what its spellings differ in: case, spaces and hyphens."""
    return name.lower().replace(" ", "").replace("-", "")


class NameFinder:
    """Finds the names of `companies`, and runs of capitalised words that are not all `ordinary_words`."""

    def __init__(self, ordinary_words: Collection[str], companies: Mapping[str, Company]) -> None:
        self._ordinary = frozenset(ordinary_words)
        self._listed = {spelling_key(spelling): company for spelling, company in companies.items()}
        self._names_in = lru_cache(_REMEMBERED)(self._split_run)

    def find(self, segments: Sequence[Segment]) -> list[NameMention]:
        """Return the mentions of names, in the text's order."""
        texts = [segment.text for segment in segments]
        whole, starts = "\n".join(["", *texts]), list(accumulate([len(text) + 1 for text in texts], initial=1))
        mentions = []
        for run in _CAPITALISED_RUN.finditer(whole):
            start, end = run.span()
            earliest = start - _LONGEST_PREFIX
            while start >= earliest and whole[start - 1].isalnum():
                start -= 1
            if start >= earliest and (names := self._names_in(whole[start:end], whole[start - 1] == "\n")):
                position = bisect_right(starts, start) - 1
                start -= starts[position]
                mentions += [NameMention(name, position, start + first, start + last) for name, first, last in names]
        return mentions

    def _split_run(self, run: str, opens_segment: bool) -> list[tuple[Name, int, int]]:
        """Return the names in a run of capitalised words, each with its offsets in the run."""
        words = run.split(" ")
        starts = list(accumulate([len(word) + 1 for word in words], initial=0))
        names, at = [], 0
        while at < len(words):
            listed, stop = self._listed_at(words, at)
            if listed:
                names.append((Name(listed.name, spelling_key(listed.owner), listed), starts[at], starts[stop] - 1))
                # What follows is a product of that company, as in "Google Earth", and no company of its own.
                while stop < len(words) and not self._ends_name(words, stop) and words[stop] != "&":
                    stop += 1
            elif not (words[at].lower() in _NO_PART_OF_A_NAME or (opens_segment and self._is_ordinary(words[at]))):
                while stop < min(len(words), at + _LONGEST_NAME) and not self._ends_name(words, stop):
                    stop += 1
                if head := next((word for word in words[at:stop] if not self._is_ordinary(word)), None):
                    text = " ".join(words[at:stop]).rstrip(" &")
                    names.append(
                        (Name(text, spelling_key(head).removesuffix(".com"), None), starts[at], starts[at] + len(text))
                    )
            at = stop
        return names

    def _listed_at(self, words: list[str], at: int) -> tuple[Company | None, int]:
        """Return the longest listed name that starts at a word, and the index of the word after it."""
        for stop in range(min(len(words), at + _LONGEST_LISTED), at, -1):
            key = spelling_key("".join(words[at:stop]))
            if listed := self._listed.get(key) or self._listed.get(key.removesuffix(".com")):
                return listed, stop
        return None, at + 1

    def _ends_name(self, words: list[str], at: int) -> bool:
        is_listed = not self._is_ordinary(words[at]) and self._listed_at(words, at)[0] is not None
        return is_listed or words[at].lower() in _NO_PART_OF_A_NAME

    def _is_ordinary(self, word: str) -> bool:
        return all(len(part) < 2 or part in self._ordinary for part in word.lower().replace(".", "-").split("-"))
