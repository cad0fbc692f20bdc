"""Tells a page's language, and cuts the page into the segments that the models of that language will read."""

from collections import Counter
from typing import NamedTuple

from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.udfs.clean.gates import Outline
from smallprint.udfs.clean.policy_gate import load_gate
from smallprint.udfs.text.blocks import Block
from smallprint.udfs.text.language_forms import sentence_forms
from smallprint.udfs.text.segment import Segment, segment

# English has one of its commonest words in about twenty characters.
_USUAL_LETTERS_A_WORD, _MOST_LETTERS_A_WORD, _MOST_LETTERS_IN_MIXED_PAGE = 28, 60, 300
_WORDS_OF_A_PART, _WORDS_OF_A_POLICY = 40, 300
_SHORTEST_TELLING_BLOCK = 60
_LEAST_SHARE_TRANSLATED, _LEAST_SHARE_OF_A_TRANSLATION = 0.3, 0.5


class Edition(NamedTuple):
    """A page's text in the language in which it is to be read."""

    language: str
    """An ISO 639-1 code."""
    segments: list[Segment]
    outline: Outline


def edition_of(blocks: list[Block], segments: list[Segment]) -> Edition:
    """Return the text to read, given the blocks and their English segments.

    Of a file that holds a whole English policy and its translations, that is the English part.
    """
    outline = Outline.of(segments)
    english, letters = outline.english_words, sum(map(len, outline.lines))
    if not outline.sentences or outline.is_ascii_title:
        return Edition(ENGLISH, segments, outline)
    may_be_mixed = english >= _WORDS_OF_A_PART and _USUAL_LETTERS_A_WORD * english < letters
    if may_be_mixed and outline.letters_without_english() > _LEAST_SHARE_TRANSLATED * letters:
        part = segment(_english_edition(blocks))
        if part and _is_surely_policy(of_part := Outline.of(part)):
            return Edition(ENGLISH, part, of_part)
    if _MOST_LETTERS_A_WORD * english >= letters:
        return Edition(ENGLISH, segments, outline)
    language = _identified(" ".join(sorted(outline.lines, key=lambda line: line.count(" "))[-20:])[-4000:])
    is_readable = language in readable_languages()
    # Enough of an English policy to judge, where the rest of the page cannot be read.
    is_enough = not is_readable and english >= _WORDS_OF_A_POLICY and _MOST_LETTERS_IN_MIXED_PAGE * english >= letters
    if language == ENGLISH or (is_enough and _is_surely_policy(outline)):
        return Edition(ENGLISH, segments, outline)
    if is_readable:
        segments = segment(blocks, sentence_forms(language))
    return Edition(language, segments, outline)


def _english_edition(blocks: list[Block]) -> list[Block]:
    """Return the English blocks if they and those of some other language are about as long, or else none."""
    languages, letters = [], Counter[str]()
    language = None
    for block in reversed(blocks):  # A heading is too short to tell, and takes the language of what follows it.
        if len(block.text) >= _SHORTEST_TELLING_BLOCK:
            language = _identified(block.text[:300])
            letters[language] += len(block.text)
        languages.append(language)
    shorter, longer = sorted([letters.pop(ENGLISH, 0), max(letters.values(), default=0)])
    if shorter <= _LEAST_SHARE_OF_A_TRANSLATION * longer:
        return []
    return [block for block, language in zip(blocks, reversed(languages), strict=True) if language == ENGLISH]


def _is_surely_policy(outline: Outline) -> bool:
    return load_gate().logit(outline.words) > 0


def _identified(text: str) -> str:
    import py3langid  # Loading it takes longer than cleaning an English page.

    return str(py3langid.classify(text)[0])
