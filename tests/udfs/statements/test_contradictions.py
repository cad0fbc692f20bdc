import pytest

from smallprint.udfs.annotate.sharing.linker import Link
from smallprint.udfs.statements.contradictions import Contradiction, find_contradictions
from smallprint.udfs.statements.statement import Statement

DENIAL, ADMISSION = Statement("sells", "denies", 1.0, 2), Statement("sells", "affirms", 0.95, 40)
ROW = Link(40, "identifiers", "data_brokers", "sale", "affirmed", 0.99, [40], False)
NO_SALE = Link(2, "personal", "other_third_party", "sale", "denied", 0.9, [2], False)


@pytest.mark.parametrize(("of_denial", "of_admission"), [((), ()), ((), ["us-ca"]), (("us-ca",), ["us-ca"])])
def test_a_flat_denial_of_selling_against_an_admission(of_denial, of_admission):
    statements = [DENIAL._replace(included=of_denial), ADMISSION._replace(included=of_admission)]
    assert find_contradictions(statements, [NO_SALE, ROW]) == [Contradiction(2, 40, "sell", "identifiers", 0.95)]


@pytest.mark.parametrize(
    "change",
    [{"stance": "denies_in_part"}, {"score": 0.6}, {"position": 39}, {"included": ["us-nv"]}, {"excluded": ["us-ca"]}],
)
def test_a_denial_that_leaves_room_is_not_contradicted(change):
    assert find_contradictions([DENIAL._replace(**change), ADMISSION], [NO_SALE, ROW]) == []


@pytest.mark.parametrize(
    "change",
    [
        {"purpose": "advertising"},
        {"stance": "conditional"},
        {"category": "deidentified"},
        {"receiver_kind": "buyers"},
        {"evidence": [41]},
    ],
)
def test_the_admission_must_be_a_sale_in_the_table_of_sharing_too(change):
    assert find_contradictions([DENIAL, ADMISSION], [NO_SALE, ROW._replace(**change)]) == []


def test_an_admission_that_the_next_sentence_limits_contradicts_nothing():
    limit = Statement("sells", "denies_in_part", 0.9, 41)
    assert find_contradictions([DENIAL, ADMISSION, limit], [NO_SALE, ROW]) == []


def test_a_text_that_repeats_itself_has_one_contradiction():
    statements = [DENIAL, DENIAL._replace(position=20, score=0.92), ADMISSION]
    assert [
        each.denial
        for each in find_contradictions(statements, [NO_SALE, NO_SALE._replace(position=20, evidence=[20]), ROW])
    ] == [2]


@pytest.mark.parametrize(
    "change",
    [{"stance": "conditional"}, {"category": "geolocation"}, {"receiver_kind": "public"}, {"evidence": [1, 2]}],
)
def test_the_denial_must_cover_all_data_and_receivers(change):
    assert find_contradictions([DENIAL, ADMISSION], [NO_SALE._replace(**change), ROW]) == []
