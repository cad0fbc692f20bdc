"""The linker's logic, on stated probabilities. `test_sharing.py` tests the weights."""

import numpy as np
import pytest

from smallprint.udfs.annotate.sharing.aspects import LinkedText
from smallprint.udfs.annotate.sharing.candidates import Surroundings
from smallprint.udfs.annotate.sharing.linker import FeatureScorer, Link, Linker
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, row_starts
from smallprint.udfs.annotate.sharing.table import sharing_rows, stated_rows
from smallprint.udfs.learn.fit_links import fit_linker
from smallprint.udfs.text.segment import Segment


def passage(*aspects, block=0, kind="paragraph", **place):
    return ScoredPassage(Segment("Text.", "", kind, block), dict.fromkeys(aspects, 0.95), **place)


def scorer(probabilities, otherwise=0.01):
    """Gives a candidate the probability of the one feature of `probabilities` that it has."""
    logits = np.array([[np.log(p / (1 - p))] for p in (otherwise, *probabilities.values())], np.float32)
    return FeatureScorer({name: row for row, name in enumerate(probabilities)}, logits[1:] - logits[0], logits[0])


def linker(data):
    affirms = FeatureScorer({}, np.zeros((0, 3), np.float32), np.array([9, -9, -9], np.float32))
    return Linker(scorer({"score here: advertisers": 0.99}), scorer(data), affirms)


def places(candidates):
    return {(each.name, each.place, each.source) for each in candidates}


REFERS = [passage("collects", "geolocation"), passage("shares", "refers_back", "advertisers")]


@pytest.mark.parametrize(
    ("data", "found"),
    [
        ({"paragraph": 0.9}, [("geolocation", [0, 1], True)]),
        ({"paragraph": 0.65}, [("personal", [1], False)]),
    ],
)
def test_a_firm_reference_is_marked_and_a_doubtful_one_gives_personal(data, found):
    links = linker(data).links(REFERS)
    assert [(link.category, link.evidence, link.by_reference) for link in links] == found


def test_data_that_may_be_deidentified_is_not_called_personal():
    assert linker({"own": 0.45}).links([passage("shares", "deidentified", "advertisers")]) == []


def test_only_the_last_list_is_a_candidate_and_not_what_it_denies():
    first = [passage(), *(passage(name, block=at, lead_in=0) for at, name in enumerate(["biometric", "education"], 1))]
    rows = [("identifiers", 3), ("commercial", 4), ("sensitive", 5), ("denies_collecting", 5)]
    table = [passage(name, kind="cell", row=row) for name, row in rows]
    text = [*first, *table, *[passage()] * 30, passage("shares")]
    assert places(Surroundings(text).data(len(text) - 1)) == {("identifiers", "list", 3), ("commercial", "list", 4)}


def test_a_row_ends_where_a_header_comes_round_again():
    cells = [Segment("Text", f"Title > {header}", "cell", 0) for header in ("Data", "To", "To", "Data", "To")]
    assert row_starts([*cells, Segment("Text", "Title", "paragraph", 1)]) == [0, 0, 0, 3, 3, None]


def rows_of(passages, links):
    return sharing_rows(stated_rows(passages, links))


def link(position, kind, stance="affirmed", score=0.9, *, by_reference=False):
    return Link(position, "geolocation", kind, stance, score, [position], by_reference)


def test_a_row_cites_an_admission_before_a_denial_and_plain_words_before_a_reference():
    links = [link(0, "public", "denied", 0.99), link(1, "public", score=0.95, by_reference=True), link(2, "public")]
    (row,) = rows_of([passage()] * 3, links)
    assert (row["stance"], row["evidence"], row["by_reference"]) == ("affirmed", [2], False)


def test_among_several_receivers_a_purpose_goes_to_its_own():
    rows = rows_of([passage("shares", "legal")], [link(0, "government"), link(0, "affiliates")])
    assert {row["receiver_kind"]: row["purpose"] for row in rows} == {"government": "legal", "affiliates": None}


def test_a_denied_sale_gives_no_purpose_to_what_is_admitted_beside_it():
    links = [link(0, "other_third_party", "denied"), link(0, "affiliates")]
    rows = rows_of([passage("denies_selling", "shares")], links)
    assert {row["stance"]: row["purpose"] for row in rows} == {"denied": "sale", "affirmed": None}


def test_the_linker_learns_when_to_follow_a_reference_and_survives_saving():
    plain = [REFERS[0], passage("shares", "advertisers")]
    labelled = [(REFERS, "geolocation"), (plain, "personal")] * 200
    texts = [(text, LinkedText(False, [], {1: {(name, "advertisers"): "affirmed"}})) for text, name in labelled]
    arrays = fit_linker(texts).arrays()
    fitted = Linker(*(FeatureScorer.from_arrays(arrays, name) for name in ("receiver", "data", "stance")))
    assert [[each.category for each in fitted.links(text)] for text in (REFERS, plain)] == [
        ["geolocation"],
        ["personal"],
    ]
