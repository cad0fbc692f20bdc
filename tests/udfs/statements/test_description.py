import pytest

from smallprint.udfs.statements.description import Description, is_for
from smallprint.udfs.statements.statement import Statement
from tests.udfs.statements.stated import stated


def said(topic, stance="affirms", at=1, score=0.9, **more):
    return Statement(topic, stance, score, at, **more)


@pytest.mark.parametrize("stance", ["refuses", "denies_in_part", "mentions"])
def test_only_an_affirmation_discloses_and_only_an_outright_denial_denies(stance):
    text = stated(said("L5", stance, at=3), said("sells", stance))
    assert (text.disclosure("L5").evidence, text.disclosure("L5").nearest) == ([], 3)
    assert (text.disclosure("L2").evidence, text.sale) == ([], ("unclear", []))


def test_the_opt_out_is_denied_by_two_denials_together():
    no_sale, no_sharing = said("sells", "denies", 2), said("shares_for_ads", "denies", 5)
    assert stated(no_sale).disclosure("L9").evidence == []
    assert stated(no_sale).disclosure("L9", part_denial_counts=True).evidence == [2]
    whole = stated(no_sale, no_sharing).disclosure("L9")
    assert (whole.denied, whole.evidence) == (True, [2, 5])


@pytest.mark.parametrize(("score", "sale"), [(0.9, ("yes", [4])), (0.55, ("no", [2]))])
def test_a_firm_admission_undoes_a_denial(score, sale):
    text = stated(said("sells", "denies", 2, 0.99), said("sells", at=4, score=score))
    assert (text.sale, text.disclosure("L2").denied) == (sale, sale[0] == "no")


def test_a_right_is_everyones_only_by_a_firm_passage():
    limited = said("L5", score=0.99, included=["eu"])
    assert stated(limited, said("L5", at=2, score=0.55)).disclosure("L5").regions == ["eu"]
    widened = stated(limited, said("L5", at=2)).disclosure("L5")
    assert (widened.regions, widened.evidence) == ([], [2, 1])


@pytest.mark.parametrize(
    ("included", "excluded", "readers"),
    [
        ([], [], "us-ca us-va eu uk"),
        (["us"], ["us-ca"], "us-va"),
        ([], ["us-ca"], "us-va eu uk"),
        ([], ["eu"], "us-ca us-va uk"),
        ([], ["us"], "eu uk"),
        (["europe"], [], "eu uk"),
    ],
)
def test_whom_a_scope_reaches(included, excluded, readers):
    statement = said("L5", included=included, excluded=excluded)
    assert [each for each in ("us-ca", "us-va", "eu", "uk") if is_for(statement, each)] == readers.split()


def test_a_notice_among_the_texts_answers_only_its_own_states_pointer():
    pointers = said("pointer", at=2, included=["us-ca"]), said("pointer", at=3, included=["us-va"])
    policy = stated(*pointers, said("L1", value="2024-03"))
    notice = stated(said("L5", at=4, included=["us-ca"]), said("L1", score=0.99, value="2020-01-01"))
    whole = Description.together([policy, notice])
    assert (whole.pointer("us-ca"), whole.pointer("us-va"), whole.disclosure("L5").evidence) == (None, 3, [16])
    assert (whole.updated.isoformat(), whole.updated.precision) == ("2024-03", "month")
