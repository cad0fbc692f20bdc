"""Refuses texts that are no English privacy policy, since a finding on one would accuse a business for nothing."""

import re

import numpy as np

from smallprint.udfs.clean.policy_gate import load_gate
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page
from smallprint.udfs.text.word_hasher import WordHasher

_FAILURES = {
    "an error page": re.compile(
        r"\b(?:404|403|502|503)\b|not found|(?:cannot|can.t|could not|couldn.t) (?:be found|find)|no longer exists"
        r"|does(?: not|n.t) exist|service unavailable|something went wrong|has moved|domain (?:is|may be) for sale"
    ),
    "a bot wall": re.compile(
        r"access denied|captcha|are you a (?:robot|human)|you are (?:a )?human|checking your browser|just a moment"
        r"|unusual traffic|(?:been|was|request) blocked|attention required|ray id|incapsula"
    ),
    "a page that needs scripts": re.compile(r"(?:enable|turn on|requires?) javascript|javascript (?:is|must|needs)"),
    "a cookie wall": re.compile(
        r"accept (?:all )?cookies|before you continue|manage (?:your )?(?:privacy )?settings|site uses cookies"
    ),
}
_TERMS, _ENGLISH = 1, 2
_LEXICON = WordHasher(
    [
        r"(?:warrant|liab|indemni|arbitra|infring|terminat|prohibit|refund|violat|trademark|disclaim)\w*|damages",
        r"the|and|of|to|you|your|we|our|or|with|that|this|for|by|may|any|are|not|is|be",
    ]
)
_POLICY_NAME = re.compile(r"privacy (?:policy|notice|statement)", re.I)
_SENTENCE_LENGTH = 30
# In doubt a page passes.
_LEAST_LOGIT = -1.0
_ENOUGH_ENGLISH_WORDS = 300
_FEWEST_WORDS = 20


class Outline:
    """The lines of a text, and their words."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.words = _LEXICON.read(lines)
        self.sentences = [at for at, line in enumerate(lines) if len(line) > _SENTENCE_LENGTH]


def not_english(outline: Outline) -> Refusal | None:
    letters = sum(map(len, outline.lines))
    english = np.count_nonzero(outline.words.word_meanings & _ENGLISH)
    # English has one of these words in about twenty characters.
    if not outline.sentences or 60 * english >= letters:
        return None
    # A title is mostly names, in which the detector sees any language.
    if len(outline.words.hashes) < _FEWEST_WORDS and "".join(filter(str.isalpha, "".join(outline.lines))).isascii():
        return None
    # Enough of an English policy to judge, whatever else the page holds.
    if english >= _ENOUGH_ENGLISH_WORDS and 300 * english >= letters and load_gate().logit(outline.words) > 0:
        return None
    import py3langid

    language = py3langid.classify(" ".join(sorted(outline.lines, key=len)[-20:])[-4000:])[0]
    return None if language == "en" else Refusal("not_english", f"mostly in another language (code: {language})")


def not_policy(outline: Outline, page: Page) -> Refusal | None:
    if len(outline.words.hashes) < _FEWEST_WORDS and not any(line.endswith(".") for line in outline.lines):
        return Refusal("not_policy", _what_it_looks_like(outline, page))
    return (
        None
        if load_gate().logit(outline.words) > _LEAST_LOGIT
        else Refusal("not_policy", _what_it_looks_like(outline, page))
    )


def _what_it_looks_like(outline: Outline, page: Page) -> str:
    """Word the reason for a page that the model has refused. These patterns decide nothing."""
    sentences = len(outline.sentences)
    names = sum(len(line) < 80 and bool(_POLICY_NAME.search(line)) for line in outline.lines)
    if names >= max(6, sentences / 4):
        return "an index of links to policies"
    opening = "\n".join([page.title, *outline.lines[:200]]).lower()
    failures = [name for name, pattern in _FAILURES.items() if sentences < 40 and pattern.search(opening)]
    if failures:
        return failures[0]
    if np.count_nonzero(outline.words.meanings() & _TERMS) >= max(3, sentences / 12):
        return "terms or rules, not a privacy policy"
    return "says too little about handling personal information"
