"""Joins the halves of a word that a line's end broke, with its hyphen only if that belongs to the word."""

import gzip
import re
from functools import cache
from importlib.resources import files

import msgspec

_BROKEN_WORD = re.compile(r"(?<![A-Za-z])([A-Za-z]++)-\n([A-Za-z]+)")
# The word list gives 50 to every word that its corpus lacks.
_RARE = 100


def ends_in_broken_word(line: str) -> bool:
    return line.endswith("-") and line[-2:-1].isalpha()


def joined_lines(lines: list[str], whole: str) -> str:
    """Join a paragraph's lines. `whole` is the document in lower case, which may spell a broken word elsewhere."""
    text = _BROKEN_WORD.sub(lambda word: joined_word(word[1], word[2], whole), "\n".join(lines))
    return text.replace("\n", " ")


def joined_word(start: str, end: str, whole: str) -> str:
    """Return "deletion" for "dele" and "tion", but "non-material" for "non" and "material"."""
    solid, hyphenated = start + end, f"{start}-{end}"
    if end in ("and", "or"):  # as in "first- and third-party", unless the word is "vend-or"
        return solid if frequency(solid) > _RARE else f"{start}- {end}"
    if len(start) == 1 or (end[0].isupper() and not start.isupper()) or hyphenated.lower() in whole:
        return hyphenated
    if solid.lower() in whole:
        return solid
    is_compound = start.lower() == "non" or (frequency(start) and frequency(end) and frequency(solid) <= _RARE)
    return hyphenated if is_compound else solid


def frequency(word: str) -> int:
    """Return how often a corpus of English has the word, or 0 for no word."""
    return _english().get(word.lower(), 0)


@cache
def _english() -> dict[str, int]:
    """Read pyspellchecker's word list. Its own loader takes several times as long, in each parser process."""
    packed = (files("spellchecker") / "resources" / "en.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed), type=dict[str, int])
