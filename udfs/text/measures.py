"""The measures of a text that studies of privacy policies report: reading grade, vagueness and generator."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from smallprint.conf.measures import load_measure_words
from smallprint.udfs.text.patterns import Phrases
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

_FEWEST_WORDS = 4
_SENTENCE_ENDS = tuple(end + closing for end in ".!?" for closing in ("", '"', "”", "’", ")"))
_IS_VOWEL, _SOUNDS_ES, _SOUNDS_ED = (np.isin(np.arange(256), list(each)) for each in (b"aeiouy", b"cghsxz", b"dt"))


class Measures(NamedTuple):
    """The first two are None for a text with no whole sentence."""

    reading_grade: float | None
    """The Flesch-Kincaid grade: about the years of US schooling that a reader needs."""
    vague_share: float | None
    """The share of sentences that have a vague term."""
    generator: str | None


def measure(segments: Sequence[Segment]) -> Measures:
    """Measure a text. Only whole sentences count for grade and vagueness, since headings and menus would lower both."""
    tokens = [(each, words(each.text)) for each in segments if each.kind != "dialog"]
    generator = _generator(" ".join([" ".join(some) for _, some in tokens if some]))
    sentences = [
        some
        for each, some in tokens
        if len(some) >= _FEWEST_WORDS and each.kind != "heading" and each.text.endswith(_SENTENCE_ENDS)
    ]
    if not sentences:
        return Measures(None, None, generator)
    lines, count = [f" {' '.join(some)} " for some in sentences], sum(map(len, sentences))
    single, longer = _vague_terms()
    vague = sum(
        not single.isdisjoint(some) or any(term in line for term in longer)
        for some, line in zip(sentences, lines, strict=True)
    )
    grade = 0.39 * count / len(sentences) + 11.8 * syllables("".join(lines)) / count - 15.59
    return Measures(round(grade, 1), round(vague / len(sentences), 3), generator)


def syllables(text: str) -> int:
    """Count the syllables of lower-case ASCII words by their spelling: each run of vowels, and at least one a word.

    The e of a final -e, -es or -ed is silent, except as in "table", "uses" and "collected".
    """
    letters = np.frombuffer(f"  {text}  ".encode(), np.uint8)
    is_vowel, is_space = _IS_VOWEL[letters], letters == ord(" ")
    starts = np.flatnonzero(is_vowel[1:] & ~is_vowel[:-1]) + 1
    before, after, ends_next = letters[starts - 1], letters[starts + 1], is_space[starts + 2]
    is_syllabic_l = (before == ord("l")) & ~is_vowel[starts - 2] & (letters[starts - 2] != ord("l"))
    is_ending = is_space[starts + 1] | ends_next & (
        (after == ord("s")) & ~_SOUNDS_ES[before] | (after == ord("d")) & ~_SOUNDS_ED[before]
    )
    sounded = starts[~((letters[starts] == ord("e")) & is_ending & ~is_syllabic_l)]
    word_starts = np.flatnonzero(is_space[:-1] & ~is_space[1:]) + 1
    return int(np.maximum(np.diff(np.searchsorted(sounded, word_starts), append=len(sounded)), 1).sum())


def _generator(text: str) -> str | None:
    """Return the generator that a text has enough marks of, and of several the one with the most."""
    found = _generator_marks().found_in(text)
    marks = {
        name: sum(_plain(phrase) in found for phrase in each.phrases)
        + each.least * any(_plain(credit) in found for credit in each.credits)
        - each.least
        for name, each in load_measure_words().generators.items()
    }
    best = max(marks, key=marks.__getitem__)
    return best if marks[best] >= 0 else None


@cache
def _generator_marks() -> Phrases:
    generators = load_measure_words().generators.values()
    return Phrases(_plain(mark) for each in generators for mark in (*each.phrases, *each.credits))


@cache
def _plain(phrase: str) -> str:
    return " ".join(words(phrase))


@cache
def _vague_terms() -> tuple[frozenset[str], list[str]]:
    """Return the vague terms of one word, and those of several between spaces."""
    terms = [_plain(term) for some in load_measure_words().vague_terms.values() for term in some]
    return frozenset(term for term in terms if " " not in term), [f" {term} " for term in terms if " " in term]
