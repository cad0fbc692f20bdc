"""What the model of third parties sees of a name: the words around it, its form, and its place in the whole text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

from smallprint.udfs.annotate.parties.names import NameMention, spelling_key
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.segment import Segment

Features = dict[str, Sequence[str]]
"""The values that are present, by group of features."""

_TOKEN = re.compile(r"[a-z]+|\d+|[^\w\s]")
_MAIL_DOMAIN, _DOMAIN = re.compile(r"@([\w.-]+)"), re.compile(r"(?:://|www\.)([\w.-]+)")
_LAST_CAPITALISED = re.compile(r"[A-Z][a-z]+$")
_BETWEEN_LISTED_NAMES = frozenset([*",;./®™!&", "and", "or", "inc", "llc", "ltd"])
_NEGATIONS = frozenset(("not", "never", "no", "longer", "t", "stopped"))
_NEAR_WORDS, _NEAR_CHARACTERS, _NEAR_SEGMENTS = 8, 160, 3
_SHORT_SEGMENT = 80
_OPENING_SEGMENTS = 4
_SHORTEST_STEM, _MOST_OF_A_LINE = 3, 0.6
_REMEMBERED = 256
_COUNTS = (1, 2, 4, 8, 16, 32)


class Surroundings:
    """Gives the features of any of the `mentions` of one text. `dictionary` has words, places and given names."""

    def __init__(self, segments: Sequence[Segment], mentions: Sequence[NameMention], dictionary: Set[str]) -> None:
        self._segments, self._dictionary = segments, dictionary
        self.lead_ins = lead_ins(segments)
        self._by_position: dict[int, list[NameMention]] = defaultdict(list)
        self._first: dict[str, int] = {}
        for mention in mentions:
            self._by_position[mention.position].append(mention)
            self._first.setdefault(mention.name.head, mention.position)
        self._heads = Counter(mention.name.head for mention in mentions)
        self._commonest = self._heads.most_common(1)[0][0] if mentions else ""
        self._with_listed = Counter(mention.position for mention in mentions if mention.name.listed)
        self._in_section = Counter((segments[each.position].context, bool(each.name.listed)) for each in mentions)
        self._mail_domains = _domains(_MAIL_DOMAIN, [text for text, _, _, _ in segments if "@" in text])
        self._linked_domains = _domains(
            _DOMAIN, [text for text, _, _, _ in segments if "://" in text or "www." in text]
        )

    def features(self, mention: NameMention) -> Features:
        """Return the features of one mention."""
        text, context, *_ = self._segments[mention.position]
        series = self._series(mention, text)
        before, after = _words_around(text, series[0].start, series[-1].end)
        is_short = len(text) < _SHORT_SEGMENT
        previous = self._segments[mention.position - 1].text[-_SHORT_SEGMENT:] if is_short and mention.position else ""
        following = "".join(
            each.text[:_SHORT_SEGMENT] for each in self._segments[mention.position + 1 : mention.position + 2]
        )
        lead_in = self.lead_ins[mention.position]
        introduction = "" if lead_in is None else self._segments[lead_in].text[-_NEAR_CHARACTERS:]
        above = f"{context[-_SHORT_SEGMENT:]} {introduction} {previous}"
        return {
            "before": before[-_NEAR_WORDS:],
            "after": after[:_NEAR_WORDS],
            "near": list(dict.fromkeys(before + after)),
            "edge": [f"{before[-1]} _", f"_ {after[0]}", f"{' '.join(before[-2:])} _", f"_ {' '.join(after[:2])}"],
            "denial": _denials(before[-_NEAR_WORDS - 4 :]),
            "above": _distinct_words(above) if is_short or not mention.start else (),
            "below": _distinct_words(following) if is_short else (),
            "section": _distinct_words(context[-_SHORT_SEGMENT // 2 :]),
            "next": _TOKEN.findall(text[mention.end : mention.end + _SHORT_SEGMENT // 4].lower())[:2],
            "name": mention.name.text.lower().split(" "),
            "place": list(self._place(mention, is_short)),
            "form": list(_form(mention)),
            "company": [] if mention.name.listed else list(self._company(mention, series, following)),
        }

    def _series(self, mention: NameMention, text: str) -> list[NameMention]:
        """Return the series of names that the mention stands in, as in "A, B and C". Mostly it stands alone."""
        others = self._by_position[mention.position]
        first = last = others.index(mention)
        while first and _are_joined(text, others[first - 1], others[first]):
            first -= 1
        while last + 1 < len(others) and _are_joined(text, others[last], others[last + 1]):
            last += 1
        return others[first : last + 1]

    def _company(self, mention: NameMention, series: Sequence[NameMention], following: str) -> Iterator[str]:
        """Yield the signs that an unlisted name is another company's, and no rare word, place or brand of its own."""
        (name, head, _), (text, context, *_) = mention.name, self._segments[mention.position]
        is_word, key = head in self._dictionary, spelling_key(name)
        listed, unlisted = self._in_section[context, True], self._in_section[context, False]
        is_short = len(text) < _SHORT_SEGMENT
        own = (
            (*self._mail_domains, self._commonest) if self._heads[self._commonest] > _COUNTS[2] else self._mail_domains
        )
        signs = {
            "word": is_word,
            "one word": is_word and " " not in name,
            "opening word": is_word and not mention.start,
            "like its own": any(len(each) > _SHORTEST_STEM and each in key for each in own),
            "alone": len(name) > len(text) * _MOST_OF_A_LINE,
            "with its address": f"{head}." in f"{text[mention.end :]} {following}",
            "series of listed": any(each.name.listed for each in series),
            "series": len(series) > 1,
            "section of listed": listed * _COUNTS[2] > unlisted,
            "list of listed": is_short and listed * _COUNTS[2] > unlisted,
            "list of none": is_short and not listed,
            "after a number": text[: mention.start].rstrip()[-1:].isdigit(),
        }
        yield from (sign for sign, holds in signs.items() if holds)
        yield f"ends {head[-3:]}"

    def _place(self, mention: NameMention, is_short: bool) -> Iterator[str]:
        """Yield the signs that a name is the business's own, and that it stands among known receivers."""
        name, position = mention.name, mention.position
        known = "listed" if name.listed else "unlisted"
        count = self._heads[name.head]
        yield from (f"{known} over {least}" for least in _COUNTS if count > least)
        nearby = range(position - _NEAR_SEGMENTS, position + _NEAR_SEGMENTS + 1)
        signs = {
            "commonest": name.head == self._commonest and count > _COUNTS[2],
            "opens": self._first[name.head] < _OPENING_SEGMENTS,
            "early": self._first[name.head] < len(self._segments) // 10,
            "mail": name.head in self._mail_domains,
            "linked": name.head in self._linked_domains,
            "short": is_short,
            "beside listed": self._with_listed[position] > bool(name.listed),
            "near listed": any(at in self._with_listed for at in nearby if at != position),
            "in a series": self._by_position[position][0] is not mention and self._with_listed[position] > 1,
            "crowded": len(self._by_position[position]) > _COUNTS[2],
        }
        yield from (f"{known} {sign}" for sign, holds in signs.items() if holds)
        yield self._segments[position].kind


def _words_around(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    before = _TOKEN.findall(text[max(start - _NEAR_CHARACTERS, 0) : start].lower())
    return ["^", *before], [*_TOKEN.findall(text[end : end + _NEAR_CHARACTERS // 2].lower()), "$"]


def _domains(pattern: re.Pattern[str], texts: list[str]) -> set[str]:
    """Return the parts between the dots of each domain name in the texts."""
    return set(".".join(pattern.findall(" ".join(texts))).lower().replace("-", "").split("."))


@lru_cache(_REMEMBERED)
def _distinct_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_TOKEN.findall(text.lower())))


def _denials(words: list[str]) -> list[str]:
    """Return the word that the last negation is followed by, and whether the business is what it speaks of."""
    if _NEGATIONS.isdisjoint(words):
        return []
    at = max(at for at, word in enumerate(words) if word in _NEGATIONS)
    return [*words[at + 1 : at + 2], "by us" if "we" in words[:at] else "by another"]


def _are_joined(text: str, left: NameMention, right: NameMention) -> bool:
    between = text[left.end : right.start]
    return len(between) < _NEAR_WORDS * 2 and _BETWEEN_LISTED_NAMES.issuperset(_TOKEN.findall(between.lower()))


def _form(mention: NameMention) -> Iterator[str]:
    text, _, listed = mention.name
    if listed:
        yield from ("listed", listed.kind)
        return
    yield f"{min(text.count(' '), 3)} spaces"
    signs = {
        "capitals": text.isupper(),
        "inner capital": not text.istitle() and not text.isupper(),
        "digit": any(map(str.isdigit, text)),
        "dot": "." in text,
        "hyphen": "-" in text,
        "plural": text.endswith("s"),
        "first word": not mention.start,
        "foreign": not text.isascii(),
    }
    yield from (sign for sign, holds in signs.items() if holds)
    # Pages that lost their line breaks glue a heading to the next word, as in "RightsYou".
    if (last := _LAST_CAPITALISED.search(text)) and last.start():
        yield f"ends {last[0]}"
