"""The linker's logic, on stated probabilities. `test_sharing.py` tests the weights."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.conf.lexicon import load_lexicon
from smallprint.models.encoders.link_network import LinkNetwork
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.cues import CueFinder
from smallprint.udfs.annotate.sharing.excerpts import RELATIONS, Layout
from smallprint.udfs.annotate.sharing.linker import DATA, PAIR_OUTPUTS, RECEIVERS, Link, Reading, links_of
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, lists_before, row_starts
from smallprint.udfs.annotate.sharing.table import sharing_rows
from smallprint.udfs.annotate.stances import bundled_encoder
from smallprint.udfs.learn.link_examples import Flow, LinkedText, link_examples
from smallprint.udfs.text.segment import Segment

NAMES = (*DATA, *RECEIVERS)
PROSE = [Segment("We collect your location.", "", "paragraph", 0), Segment("We give it away.", "", "paragraph", 0)]
LIST = [Segment("We give advertisers:", "", "paragraph", 0), Segment("your location", "", "item", 1)]


def layout(segments):
    return Layout(segments, bundled_encoder(1).tokenizer)


def links(segments, meant, said=("sharing",), listed=()):
    """`meant` has the probability and the source of each name that the last passage may mean."""
    position, pairs = len(segments) - 1, np.zeros((len(DATA), len(RECEIVERS), len(PAIR_OUTPUTS)), np.float32)
    pairs[..., [PAIR_OUTPUTS.index(each) for each in ("joined", *said)]] = 1
    probabilities, sources = zip(*(meant.get(name, (0, position)) for name in NAMES), strict=True)
    return list(links_of(Reading(position, np.array(probabilities), sources, pairs), layout(segments), dict(listed)))


def outline(found):
    return [(link.category, link.evidence, link.by_reference) for link in found]


@pytest.mark.parametrize(
    ("probability", "found"), [(0.95, [("geolocation", [0, 1], True)]), (0.7, [("personal", [1], False)])]
)
def test_a_firm_reference_is_marked_and_a_doubtful_one_gives_personal(probability, found):
    assert outline(links(PROSE, {"geolocation": (probability, 0), "advertisers": (1, 1)})) == found


def test_a_lists_lead_in_is_evidence_and_no_reference():
    assert outline(links(LIST, {"geolocation": (1, 1), "advertisers": (1, 0)})) == [("geolocation", [0, 1], False)]


def test_data_that_may_be_deidentified_is_not_called_personal():
    assert links(PROSE, {"deidentified": (0.45, 1), "advertisers": (1, 1)}) == []


@pytest.mark.parametrize(
    ("listed", "found"), [({"biometric": 0}, [("biometric", [0, 1], True)]), ({}, [("personal", [1], False)])]
)
def test_the_categories_above_are_those_of_the_last_list_if_there_is_one(listed, found):
    assert outline(links(PROSE, {"listed": (1, 1), "advertisers": (1, 1)}, listed=listed)) == found


def test_a_denied_sale_gives_no_purpose_to_what_is_admitted_beside_it():
    found = links(PROSE, {"affiliates": (1, 1)}, said=("sale", "sale denied", "sharing", "legal"))
    assert [(link.purpose, link.stance) for link in found] == [("sale", "denied"), ("legal", "affirmed")]


def passage(*aspects, block=0, kind="paragraph", **place):
    return ScoredPassage(Segment("Text.", "", kind, block), frozenset(aspects), **place)


def test_only_the_last_list_counts_and_not_what_it_denies():
    names = "biometric", "education", "professional"
    first = [passage(), *(passage(name, block=at, lead_in=0) for at, name in enumerate(names, 1))]
    rows = [("identifiers", 4), ("commercial", 5), ("inferences", 6), ("sensitive", 7), ("denies_collecting", 7)]
    table = [passage(name, kind="cell", row=row) for name, row in rows]
    *_, last = lists_before([*first, *table, *[passage()] * 30])
    assert last == {"identifiers": 4, "commercial": 5, "inferences": 6}


def test_a_row_ends_where_a_header_comes_round_again():
    cells = [Segment("Text", f"Title > {header}", "cell", 0) for header in ("Data", "To", "To", "Data", "To")]
    assert row_starts([*cells, Segment("Text", "Title", "paragraph", 1)]) == [0, 0, 0, 3, 3, None]


def test_every_item_of_a_long_list_is_read_with_its_lead_in():
    items = [Segment(f"the name of your pet number {at}", "", "item", at) for at in range(1, 200)]
    excerpts = list(layout([LIST[0], *items]).excerpts(range(1, 200)))
    assert len(excerpts) > 1
    assert {each.positions[0] for each in excerpts} == {0}


KINDS = st.sampled_from(["paragraph", "item", "cell", "heading"])
LINES = st.tuples(st.sampled_from(["We share:", "Yes", "word " * 400, " "]), KINDS, st.booleans())


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.lists(LINES, max_size=30))
def test_each_passage_is_asked_once_in_an_excerpt_that_the_encoder_can_take(drawn):
    segments = [Segment(text, "Sold > To", kind, at) for at, (text, kind, _) in enumerate(drawn)]
    asked = [at for at, (*_, is_asked) in enumerate(drawn) if is_asked]
    excerpts = list(layout(segments).excerpts(asked))
    assert [each.positions[at] for each in excerpts for at in each.asked] == asked
    assert all(
        len(each.tokens) <= 512 and 0 <= each.relations.min() <= each.relations.max() < RELATIONS for each in excerpts
    )


def link(position, stance="affirmed", score=0.9, *, by_reference=False):
    return Link(position, "geolocation", "public", None, stance, score, [position], by_reference)


def test_a_row_cites_an_admission_before_a_denial_and_plain_words_before_a_reference():
    (row,) = sharing_rows([link(0, "denied", 0.99), link(1, score=0.95, by_reference=True), link(2)])
    assert row["evidence"] == [2]


def test_the_linker_learns_when_to_follow_a_reference():
    torch.manual_seed(0)
    encoder, cues = bundled_encoder(1), CueFinder(load_lexicon(), Glossary(load_lexicon()))
    batches = []
    for text, category in (("We give it to advertisers.", "geolocation"), ("We give data to advertisers.", "personal")):
        flows = {0: [], 1: [Flow([category], ["advertisers"], "affirmed", [])]}
        (example,) = link_examples(LinkedText([PROSE[0], PROSE[1]._replace(text=text)], flows), encoder.tokenizer, cues)
        _, _, tokens, owners, relations = example.excerpt
        arrays = encoder.states(tokens)[0], owners, relations, *example.targets(2, len(tokens))
        batches.append([torch.tensor(each)[None] for each in arrays])
    network = LinkNetwork(batches[0][0].shape[-1], len(DATA), len(RECEIVERS), RELATIONS, len(PAIR_OUTPUTS))
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    for batch in batches * 60:
        network.loss(*batch[:3], batch[3:]).backward()
        optimizer.step()
        optimizer.zero_grad()
    taken = [network(*batch[:3])[0][0, 1, DATA.index("geolocation")].sum().item() for batch in batches]
    assert taken[0] > 0.5 > taken[1]
