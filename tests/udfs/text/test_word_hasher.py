import re
import string
import zlib
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from smallprint.udfs.text import word_hasher
from smallprint.udfs.text.word_hasher import Spelling, WordHasher
from smallprint.udfs.text.words import words

# Words that share their first 8 or 16 bytes, and characters that change length in lower case.
PIECES = ["abcdefgh", "abcdefghabcdefgh", "x", "Sell", "19", "?", "@", " ", "\0", "é", "İ", "\ud800"]
LINES = st.lists(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
PLAIN = WordHasher(["sell.*", ".*x"])
SIGNED = WordHasher(spelling=Spelling(string.ascii_lowercase, "0", signs="@?", changes=("123456789", "0" * 9)))


def by_line(read):
    return [read.hashes[start:end].tolist() for start, end in pairwise(read.bounds)]


def hashed(lines):
    return [[zlib.crc32(word.encode()) for word in line] for line in lines]


@given(LINES)
def test_plain_words_and_their_meanings(lines):
    read, split = PLAIN.read(lines), list(map(words, lines))
    assert by_line(read) == hashed(split)
    assert read.meanings().tolist() == [
        any(word.startswith("sell") for word in line) + 2 * any(word.endswith("x") for word in line) for line in split
    ]


@given(LINES)
def test_alphabets_and_signs(lines):
    split = [re.findall("[a-z]+|0+|[@?]", re.sub("[1-9]", "0", line.lower())) for line in lines]
    assert by_line(SIGNED.read(lines)) == hashed(split)


def test_words_that_share_a_slot(monkeypatch):
    monkeypatch.setattr(word_hasher, "_SLOT_BITS", 1)
    crowded, line = WordHasher(), " ".join(f"word{number % 40}" for number in range(200))
    for _ in range(2):
        assert by_line(crowded.read([line])) == hashed([line.split()])
