"""The measures of a text that studies of privacy policies report: reading grade, vagueness and generator."""

import re
from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.measures import load_measure_words
from smallprint.udfs.text.patterns import Searchable
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import WORD, words

_FEWEST_WORDS = 4
_SENTENCE_ENDS = tuple(end + closing for end in ".!?" for closing in ("", '"', "”", "’", ")"))
_WORDS_ONLY = bytes(byte if WORD.match(chr(byte)) else ord(" ") for byte in range(256))
_VOWELS = b"aeiouy"


class Measures(NamedTuple):
    """The first two are None for a text with no whole sentence."""

    reading_grade: float | None
    """The Flesch-Kincaid grade: about the years of US schooling that a reader needs."""
    vague_share: float | None
    """The share of sentences that have a vague term."""
    generator: str | None


def measure(segments: Sequence[Segment]) -> Measures:
    """Measure a text. Only whole sentences count for grade and vagueness, since headings and menus would lower both."""
    lines, sentences = [], []
    for text, _, kind, _ in segments:
        if kind != "dialog":
            lines.append(line := text.lower().encode("ascii", "replace").translate(_WORDS_ONLY))
            if kind != "heading" and text.endswith(_SENTENCE_ENDS):
                sentences.append(line)
    generator = _generator(b" ".join(lines).decode())
    sentences = [line for line in sentences if len(line.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS]
    if not sentences:
        return Measures(None, None, generator)
    vague = len(_vague_line().findall(b" %b " % b" \n ".join(sentences)))
    count, sounded = words_and_syllables(b" ".join(sentences))
    grade = 0.39 * count / len(sentences) + 11.8 * sounded / count - 15.59
    return Measures(round(grade, 1), round(vague / len(sentences), 3), generator)


def words_and_syllables(text: bytes) -> tuple[int, int]:
    """Count lower-case ASCII words, and their syllables by spelling: each run of vowels, and at least one a word.

    The e of a final -e, -es or -ed is silent, except as in "table", "uses" and "collected".
    """
    letters = np.frombuffer(b"  %b   " % text, np.uint8)

    def has(offset: int, any_of: bytes) -> NDArray[np.bool_]:
        """Flag the places in the text, and the one after it, that have one of these letters so far after them."""
        shifted = letters[2 + offset : len(letters) - 2 + offset]
        return reduce(np.logical_or, [shifted == letter for letter in any_of])

    is_syllabic_l = has(-1, b"l") & ~has(-2, _VOWELS + b"l")
    is_silent_ending = has(1, b"s") & ~has(-1, b"cghsxz") | has(1, b"d") & ~has(-1, b"dt")
    is_silent = has(0, b"e") & (has(1, b" ") | has(2, b" ") & is_silent_ending) & ~is_syllabic_l
    is_sounded, is_end = has(0, _VOWELS) & ~has(-1, _VOWELS) & ~is_silent, has(0, b" ") & ~has(-1, b" ")
    # Among only the sounded vowels and the ends of words, an end that follows no vowel is of a word without one.
    ends = is_end.take(np.flatnonzero(is_sounded | is_end))
    return int(np.count_nonzero(ends)), len(ends) - int(np.count_nonzero(ends[1:] & ~ends[:-1]))


def _generator(text: str) -> str | None:
    """Return the generator that a text has enough marks of, and of several the one with the most."""
    patterns = _generator_marks()
    places = Searchable([text]).first_of_each(patterns)
    found = {pattern for pattern, at in zip(patterns, places, strict=True) if at is not None}
    if not found:
        return None
    marks = {
        name: sum(_pattern(phrase) in found for phrase in each.phrases)
        + each.least * any(_pattern(credit) in found for credit in each.credits)
        - each.least
        for name, each in load_measure_words().generators.items()
    }
    best = max(marks, key=marks.__getitem__)
    return best if marks[best] >= 0 else None


@cache
def _generator_marks() -> tuple[str, ...]:
    generators = load_measure_words().generators.values()
    return tuple(_pattern(mark) for each in generators for mark in (*each.phrases, *each.credits))


@cache
def _pattern(phrase: str) -> str:
    return " +".join(words(phrase))


@cache
def _vague_line() -> re.Pattern[bytes]:
    """Return a pattern for a vague term and the rest of its line."""
    terms = [_pattern(term) for some in load_measure_words().vague_terms.values() for term in some]
    return re.compile(f" (?:{'|'.join(terms)}) .*".encode())
