import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from smallprint.udfs.text.patterns import Phrases, Searchable, may_match

WORDS = ["sell", "sold", "resell", "opt", "share", "café", "’", "following rights:", "consent", "withdraw", ".", "\n"]
LINES = st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join), max_size=8)
PATTERNS = [
    r"following (?:\w+ )?rights[^.]*:$",
    r"\b(?:sell|sold)|opt.{0,80}shar",
    r"^(?=.*withdr)(?=.*consent)",
    r"^sell[^.]*share",
    r"x*",
    r"opt \w+ share",
    r"(?x) opt (?![^.)]*(?:sell|sold)) \ [ ]?share",
]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(lines=LINES)
@example(lines=["opt café share"])
def test_the_lines_found_are_those_that_re_finds(pattern, lines):
    assert Searchable(lines).matching(pattern) == [at for at, line in enumerate(lines) if re.search(pattern, line)]


@given(lines=LINES)
def test_many_patterns_at_once_find_what_each_finds_alone(lines):
    firsts = [next((at for at, line in enumerate(lines) if re.search(each, line)), None) for each in PATTERNS]
    assert Searchable(lines).first_of_each(tuple(PATTERNS)) == firsts


def test_only_a_pattern_that_re2_can_read_rules_a_text_out():
    assert not may_match(r"\bsell\b", "we resell nothing")
    assert not may_match(r"(?x) we \ sell(?!(?:er|ing))", "we resell nothing")
    assert may_match(r"(?<!re)sell", "we resell nothing")


def test_phrases_are_plain_text_and_may_overlap():
    phrases = Phrases(["u.s.", "u.s. state", "ccpa"])
    assert phrases.found_in("a u.s. state \ud800") == {"u.s.", "u.s. state"}
    assert phrases.found_in("uxsx") == set()
