"""Refuses texts that are no privacy policy that we can read, since a finding on one would be a false accusation."""

import re
from collections.abc import Sequence

import numpy as np

from smallprint.conf.language import readable_languages
from smallprint.udfs.annotate.language_model import PRIVACY, language_model
from smallprint.udfs.clean.policy_gate import load_gate
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page
from smallprint.udfs.text.segment import Segment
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
_LEAST_LOGIT = -0.75
_FEWEST_ON_PRIVACY, _LEAST_SHARE_ON_PRIVACY = 4, 0.45
"""Of the sentences of a text in another language. Terms of sale have a section on privacy, too."""
_SURELY_ON_PRIVACY = 0.8
"""High, since most of the examples are on privacy."""
_TOO_LITTLE = "says too little about handling personal information"
_FEWEST_WORDS = 20


class Outline:
    """The lines of a text, and their words."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.words = _LEXICON.read(lines)
        self.sentences = [at for at, line in enumerate(lines) if len(line) > _SENTENCE_LENGTH]

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> "Outline":
        return cls([each.text for each in segments if each.kind != "dialog"])

    @property
    def english_words(self) -> int:
        """How many of the words are among the commonest of English."""
        return int(np.count_nonzero(self.words.word_meanings & _ENGLISH))

    def letters_without_english(self) -> int:
        """Return the length of the sentences that have none of the commonest words of English."""
        has_english = (self.words.meanings() & _ENGLISH).tolist()
        return sum(len(self.lines[at]) for at in self.sentences if not has_english[at])

    @property
    def is_ascii_title(self) -> bool:
        """Whether the text is a few words with no accent. Those are mostly names, which fit any language."""
        return len(self.words.hashes) < _FEWEST_WORDS and "".join(filter(str.isalpha, "".join(self.lines))).isascii()


def not_policy_in(language: str, segments: Sequence[Segment]) -> Refusal | None:
    """Refuse a text that is not English, if its language is not read or if it is no policy."""
    if language not in readable_languages():
        return Refusal("not_english", f"mostly in another language (code: {language})")
    prose = [each for each in segments if each.kind in ("paragraph", "item", "cell") and _is_sentence(each.text)]
    is_on_privacy = []
    if prose:
        model = language_model(language)
        is_on_privacy = (model.probabilities(prose)[0][:, model.topics.index(PRIVACY)] >= _SURELY_ON_PRIVACY).tolist()
    is_policy = sum(is_on_privacy) >= max(_FEWEST_ON_PRIVACY, _LEAST_SHARE_ON_PRIVACY * len(prose))
    return None if is_policy else Refusal("not_policy", _TOO_LITTLE)


def _is_sentence(line: str) -> bool:
    """Return whether the line is prose, and not part of a menu or of markup."""
    return line.count(" ") > 6 and line[-1] in ".:;,!" and "](" not in line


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
    return _TOO_LITTLE
