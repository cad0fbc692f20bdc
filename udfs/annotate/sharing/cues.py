"""What the lexicon and the rules of negation find in a passage: evidence for the model, and never its verdict."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from smallprint.conf.lexicon import Lexicon
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import SALES, is_negated
from smallprint.udfs.annotate.sharing.aspects import KINDS
from smallprint.udfs.text.sentence import Sentence, Span
from smallprint.udfs.text.words import WORD

COMPANY = "company:"
"""Before a kind of receiver, where a company of that kind is named."""
ACT_CUES = {
    "share": ("shares", "denies_sharing"),
    "sell": ("sells", "denies_selling"),
    "collect": ("collects", "denies_collecting"),
}
"""For each act, the aspects that affirm and deny it."""
DENIALS = frozenset(denial for _, denial in ACT_CUES.values())
VERBS = DENIALS | {act for act, _ in ACT_CUES.values()}

_LITERAL_START = re.compile(r"(?:\(\?<![^)]*\))*((?:[a-z0-9](?![?*{]))*)")
_MAY_DENY = re.compile(r"\b(?:no|not|never|nor|neither|none|cannot|prohibit|forbid|refrain|restricted|prevent)|n['’]t")
_NEXT_CLAUSE = re.compile(r"\b(?:but|however|although|though|whereas|instead|rather|and (?:we )?only)\b|; |, (?=we )")
_REMEMBERED = 50_000
_TITLE_SEGMENTS, _OWN_MENTIONS = 3, 5


class Mention(NamedTuple):
    cue: str
    term: str
    """The lexicon's pattern, or a verb's plain form."""
    start: int


class CueFinder:
    def __init__(self, terms: Lexicon, glossary: Glossary) -> None:
        self._glossary = glossary
        by_cue = (
            {name: category.names + category.examples for name, category in terms.categories.items()}
            | {kind: terms.receivers[kind] for kind in KINDS}
            | {COMPANY + kind: names for kind, names in terms.companies.items()}
            | terms.cues
        )
        # Hundreds of patterns at every word would be slow, so each is tried only on words that start as it does.
        self._terms = [(cue, re.compile(term)) for cue, patterns in by_cue.items() for term in patterns]
        self._by_start: dict[str, list[int]] = defaultdict(list)
        for index, (_, pattern) in enumerate(self._terms):
            self._by_start[_LITERAL_START.match(pattern.pattern)[1]].append(index)  # type: ignore[index]
        self._longest_start = max(map(len, self._by_start))
        self._candidates = lru_cache(_REMEMBERED)(self._find_candidates)

    def mentions(self, text: str) -> list[Mention]:
        lower = text.lower()
        found, verbs = [], []
        candidates, lemma_of = self._candidates, self._glossary.lemma_of
        for match in WORD.finditer(lower):
            word = match[0]
            for cue, pattern in candidates(word):
                if pattern.match(lower, match.start()):
                    found.append(Mention(cue, pattern.pattern, match.start()))
            if word in lemma_of:
                verbs.append(match)
        return found + self._acts(lower, verbs)

    def _find_candidates(self, word: str) -> list[tuple[str, re.Pattern[str]]]:
        starts = (word[:length] for length in range(min(len(word), self._longest_start) + 1))
        indices = sorted(index for start in starts if start in self._by_start for index in self._by_start[start])
        return [self._terms[index] for index in indices]

    def _acts(self, lower: str, verbs: list[re.Match[str]]) -> list[Mention]:
        denied = set()
        if verbs and _MAY_DENY.search(lower):
            sentence = Sentence(lower)
            denied = {
                start
                for at, (start, _) in enumerate(sentence.spans)
                if sentence.lower[at] in self._glossary.lemma_of and is_negated(sentence.lower, at, self._glossary)
            }
        found = []
        for verb in verbs:
            lemma = self._glossary.lemma_of[verb[0]]
            action = self._glossary.action_of[lemma]
            if action != "delete":
                act = "sell" if lemma in SALES else "share" if action == "send" else "collect"
                found.append(Mention(ACT_CUES[act][verb.start() in denied], lemma, verb.start()))
        return found


def split_clauses(text: str, mentions: Sequence[Mention]) -> tuple[list[Span], list[Span]]:
    """Return the spans of the clauses that deny and of the rest. Both are empty unless each side has a verb."""
    if DENIALS.isdisjoint(mention.cue for mention in mentions):
        return [], []
    denying: list[Span] = []
    others: list[Span] = []
    admits = False
    for start, end in pairwise([0, *(match.start() for match in _NEXT_CLAUSE.finditer(text.lower())), len(text)]):
        cues = {mention.cue for mention in mentions if start <= mention.start < end}
        (denying if cues & DENIALS else others).append((start, end))
        admits |= bool(cues & VERBS and not cues & DENIALS)
    return (denying, others) if admits else ([], [])


def without_own_name(mentions: Sequence[list[Mention]]) -> list[list[Mention]]:
    """Drop the business's own name from each segment's mentions: in Facebook's policy, Facebook is no third party."""
    in_title = {each.term for found in mentions[:_TITLE_SEGMENTS] for each in found if each.cue.startswith(COMPANY)}
    own_names = {
        term for term in in_title if sum(each.term == term for found in mentions for each in found) >= _OWN_MENTIONS
    }
    return [[each for each in found if each.term not in own_names] if own_names else found for found in mentions]
