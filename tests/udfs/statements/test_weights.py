"""What the bundled stance and scope models make of plain cases. None of these passages was trained on."""

from pathlib import Path

import pytest

from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.stances import StanceEncoder
from smallprint.udfs.reader import Reader
from smallprint.udfs.statements import choosing
from smallprint.udfs.statements.description import is_for
from tests.policies import DELETE, cleaned

SAMPLES = Path(__file__).parents[3] / "docs" / "samples"


@pytest.fixture(scope="module", params=["default", "fast"])
def read(request):
    reader = Reader.of(ModelFolder.open(request.param), "mandates")
    return lambda markdown: reader.read(cleaned(markdown, name="policy.md").segments).description


@pytest.mark.parametrize(
    ("passage", "topic", "stance"),
    [
        ("You cannot have your data deleted.", "L5", "refuses"),
        ("We will not correct your personal information on request.", "L6", "refuses"),
        ("You can ask us to erase the information that we hold about you.", "L5", "affirms"),
        ("We do not sell the personal information of children.", "sells", "denies_in_part"),
        ("We have never sold personal information.", "sells", "denies"),
        ("We do not sell your data for money, but we do share it for targeted advertising.", "sells", "affirms"),
        ("We do not respond to Do Not Track signals.", "dnt", "refuses"),
        ("Sensitive personal information is not intentionally collected.", "L10", "denies"),
    ],
)
def test_the_stance_of_a_passage(read, passage, topic, stance):
    assert [each.stance for each in read(f"# Privacy\n\n{passage}").said(topic)] == [stance]


def test_an_admission_in_the_usual_words_of_a_denial_is_no_denial(read):
    text = read("# Privacy Policy\n\nWe share your personal information with advertisers.")
    assert [each.stance for each in text.said("shares_for_ads")] == ["affirms"]


@pytest.mark.parametrize(
    ("markdown", "readers"),
    [
        ("Residents of every US state except California may ask us to delete their personal information.", "us-va"),
        (f"## Users in the EEA\n\n### Erasure\n\n{DELETE}", "eu"),
        (f"## Users in the EEA\n\nWe rely on consent.\n\n## Your choices\n\n{DELETE}", "us-ca us-va eu"),
        (f"{DELETE} This is offered to residents of Virginia only.", "us-va"),
        (f"{DELETE}\n\nThat right is not available to California residents.", "us-va eu"),
        (f"California residents may ask about disclosures for direct marketing.\n\n{DELETE}", "us-ca us-va eu"),
    ],
)
def test_whom_a_grant_is_for(read, markdown, readers):
    (grant,) = read(f"# Privacy\n\nWe collect your name and address.\n\n{markdown}").said("L5", "affirms")
    assert [each for each in ("us-ca", "us-va", "eu") if is_for(grant, each)] == readers.split()


def test_an_item_is_cited_with_its_lead_in(read):
    text = read("# Privacy\n\nYou have the right to:\n\n- access your data;\n- have your personal data erased.")
    assert [tuple(each.evidence) for each in text.said("L5", "affirms")] == [(1, 3)]


def test_a_blank_is_read_once_and_by_its_form(read):
    text = read("# Privacy\n\nThis site is run by [COMPANY NAME].\n\nWrite to [email protected].")
    assert [(each.position, each.score) for each in text.said("placeholders")] == [(1, 1.0)]


def test_the_fast_model_rereads_a_few_passages_for_terms_and_leaves_the_labels(monkeypatch):
    segments = cleaned((SAMPLES / "kettleworth.txt").read_text(), name="policy.txt").segments
    reader, asked, logits = Reader.of(ModelFolder.open("fast"), "mandates"), [], StanceEncoder.logits
    monkeypatch.setattr(StanceEncoder, "logits", lambda self, passage: asked.append(passage) or logits(self, passage))
    careful, in_all = reader.read(segments).description, len(asked)
    monkeypatch.setattr(choosing, "_MOST_FOR_TERMS", 0)
    asked.clear()
    plain = reader.read(segments).description
    assert 0 < in_all - len(asked) <= 3
    assert careful.statements != plain.statements
    assert (careful.disclosures, careful.facts) == (plain.disclosures, plain.facts)
