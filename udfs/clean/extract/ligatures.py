"""Puts back letters such as "fi" that a PDF's font draws as one glyph and maps to no text."""

import re
from functools import lru_cache
from itertools import product

from smallprint.udfs.clean.extract.hyphens import frequency, joined_word

# What PDFium gives for such a glyph: no character, its code in the font, or the letter at that code in Calibri.
UNMAPPED = "\x00-\x08\x0b\x0c\x0e-\x1f\ue000-\uf01f\ufffd\ufffeƟƩƫƞŌ"
_SPOILT_WORD = re.compile(f"(?<![A-Za-z{UNMAPPED}])(?=[{UNMAPPED}]?[A-Za-z])[A-Za-z]*+[{UNMAPPED}][A-Za-z{UNMAPPED}]*")
_GAP = re.compile(f"[{UNMAPPED}]")
_LIGATURES = ("fi", "ff", "fl", "ffi", "ffl", "ti", "tt", "ft", "tf", "tti", "th")
_MOST_GAPS = 3


def with_ligatures(text: str, whole: str) -> str:
    """Mend the words of a line that have a gap. `whole` is the document in lower case."""
    return _SPOILT_WORD.sub(lambda word: _mended(word[0], whole), text) if _GAP.search(text) else text


def _mended(word: str, whole: str) -> str:
    likeliest = _likeliest_spelling(word)
    # U+FFFE also stands for a hyphen at the end of a line.
    start, _, end = word.partition("\ufffe")
    if start.isalpha() and end.isalpha() and frequency(start + end) >= frequency(likeliest):
        return joined_word(start, end, whole)
    return likeliest


@lru_cache(maxsize=10_000)
def _likeliest_spelling(word: str) -> str:
    """Return the commonest English word that ligatures in the gaps make, or else the word as it is."""
    pieces = _GAP.split(word)
    fillings = ("", *_LIGATURES) if "\ufffe" in word else _LIGATURES
    if len(pieces) > _MOST_GAPS + 1:
        return word
    spellings = [
        "".join(piece + filling for piece, filling in zip(pieces, (*chosen, ""), strict=True))
        for chosen in product(fillings, repeat=len(pieces) - 1)
    ]
    likeliest = max(spellings, key=frequency)
    return likeliest if frequency(likeliest) else word
