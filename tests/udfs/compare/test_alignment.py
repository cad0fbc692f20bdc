"""Which passages two texts share, and the edits between them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smallprint.udfs.compare.alignment import Text, align
from smallprint.udfs.compare.edits import edits_of
from smallprint.udfs.text.segment import Segment
from tests.policies import CORRECT, DELETE, FAIR, TEXT, cleaned

PASSAGES = st.lists(st.lists(st.sampled_from(["we", "do", "not", "sell", "data", "é", "No"]), max_size=5).map(" ".join))


def text(passages, kind="paragraph"):
    return Text([Segment(each, "", kind, at) for at, each in enumerate(passages)])


def pairs(before, after, kind="paragraph"):
    return align(text(before, kind), text(after, kind)).pairs()


@given(PASSAGES, PASSAGES, st.sampled_from(["paragraph", "cell"]))
def test_each_passage_is_kept_or_in_one_pair(before, after, kind):
    alignment = align(text(before, kind), text(after, kind))
    for number, (side, passages) in enumerate(zip(alignment, (before, after), strict=True)):
        paired = [pair[number] for pair in alignment.pairs() if pair[number] is not None]
        assert sorted([*side.kept, *paired]) == list(range(len(passages)))


def test_order_case_punctuation_and_where_a_sentence_is_cut_do_not_count():
    assert (
        pairs([DELETE, FAIR, "Write to us, at the shop."], [FAIR.upper(), DELETE, "Write to us.", "At the shop"]) == []
    )


def test_a_sentence_that_gains_an_exception_has_changed():
    assert pairs([FAIR, "We do not sell data."], [FAIR, "We do not sell data, except to brokers."]) == [(1, 1)]


def test_a_removed_right_is_not_paired_with_a_like_one_that_stayed():
    assert pairs([DELETE, CORRECT, FAIR], [CORRECT, FAIR, "Our ovens are new."]) == [(0, None), (None, 2)]


def test_a_cell_is_read_with_its_row():
    assert pairs(["Your name", "Yes", "Your face", "No"], ["Your name", "Yes", "Your face", "Yes"], "cell")


def edits(before, after):
    return edits_of(align(*(Text(cleaned(f"{TEXT}\n\n{each}", "p.txt").segments) for each in (before, after))))


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("", "We also collect your fingerprints and your exact location.", "new_data"),
        ("Orders are kept for 2 years.", "Orders are kept for 8 years.", "retention"),
        ("Nobody under 18 years of age may order.", "Nobody under 14 years of age may order.", "age"),
        ("We do not share your orders with advertisers.", "", "weaker_promise"),
    ],
)
def test_what_matters_comes_first_with_its_kind(before, after, kind):
    (edit,) = edits(f"{before}\n\nSee our Help page.\n\n© 2023", f"{after}\n\nPlease see our Help pages.\n\n© 2024")
    assert (edit.kind, edit.before_text, edit.after_text) == (kind, before or None, after or None)
