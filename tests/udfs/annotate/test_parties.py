"""The named third parties of a policy."""

import pytest

import smallprint
from smallprint.conf.companies import load_companies
from smallprint.jobs.datasets.parties import read_written_names
from smallprint.udfs.annotate.parties.finder import PartyFinder, bundled_party_finder
from smallprint.udfs.annotate.parties.names import spelling_key
from smallprint.udfs.annotate.sharing.aspects import KINDS
from smallprint.udfs.evaluate.parties import score_parties
from smallprint.udfs.learn.fit_parties import NamedText, fit_parties
from smallprint.udfs.text.segment import Segment

OPENING = [
    "Harbrook Privacy Policy",
    'Harbrook Ltd ("Harbrook", "we") runs this shop.',
    "Write to privacy@harbrook.example with any question.",
    "We collect your name and address when you order.",
    "We keep them for six years.",
]


def parties_of(*passages, then=(), flows=()):
    segments = [Segment(text, "", "paragraph", block) for block, text in enumerate([*OPENING, *passages])]
    return bundled_party_finder().find([*segments, *then], flows)


def test_a_listed_product_has_its_owner_its_kind_and_its_data():
    flows = [
        {"position": 5, "negated": False, "action": "receive", "categories": ["identifiers"]},
        {"position": 5, "negated": True, "action": "send", "categories": ["geolocation"]},
        {"position": 3, "negated": False, "action": "receive", "categories": ["customer_records"]},
    ]
    (party,) = parties_of("We use Google Analytics, which collects your IP address.", flows=flows)
    assert party._replace(score=1) == ("Google Analytics", "Google", "analytics", ["identifiers"], 1, [5])


def test_a_name_that_no_list_holds_is_found():
    (party,) = parties_of("Card payments are processed by our payment provider, Tillwright.")
    assert (party.name, party.company, party.kind) == ("Tillwright", "Tillwright", "service_providers")


def test_the_spellings_of_a_name_make_one_row():
    (party,) = parties_of("We use MailChimp to send our newsletter.", "We share your email address with Mailchimp.")
    assert (party.name, party.company, party.evidence) == ("Mailchimp", "Intuit", [5, 6])


def test_an_item_comes_with_its_lead_in():
    found = parties_of("We share data with these advertising partners:", "Taboola", "Outbrain")
    assert [(party.name, party.evidence) for party in found] == [("Taboola", [5, 6]), ("Outbrain", [5, 7])]


def test_names_that_no_list_holds_are_found_in_a_table():
    rows = [("Quennix Ltd", "Hosting", "Germany"), ("Stripe", "Payments", "Ireland"), ("Postwren", "Email", "Estonia")]
    cells = [
        Segment(text, f"Our processors > {column}", "cell", block)
        for block, row in enumerate(rows, len(OPENING))
        for text, column in zip(row, ("Company", "Purpose", "Country"), strict=True)
    ]
    assert [party.name for party in parties_of(then=cells)] == ["Quennix", "Stripe", "Postwren"]


def test_names_that_no_list_holds_are_found_in_a_bare_list():
    names = ["Adlorn", "Criteo", "Bidwick Media"]
    items = [Segment(name, "Advertising", "item", block) for block, name in enumerate(names, len(OPENING) + 1)]
    assert [party.name for party in parties_of("These companies show ads on our site:", then=items)] == names


@pytest.mark.parametrize(
    "passage",
    [
        "Harbrook uses cookies to measure visits to the site.",
        "You may complain to the Datatilsynet under the GDPR.",
        "You can block cookies in Google Chrome, Microsoft Edge or Apple Safari.",
        "To opt out, visit the European Interactive Digital Advertising Alliance.",
        "Follow us on Facebook and Instagram.",
        "We do not use Hotjar.",
    ],
)
def test_other_names_are_no_receivers(passage):
    assert parties_of(passage) == []


def test_an_empty_text_has_none():
    assert bundled_party_finder().find([]) == []


def test_the_list_has_known_kinds_and_no_spelling_with_two_meanings():
    meanings = {}
    for spelling, company in load_companies().items():
        assert company.kind in (*KINDS, "other_third_party")
        assert meanings.setdefault(spelling_key(spelling), company) == company


def test_documents_that_are_checked_together_give_one_row_a_name(tmp_path):
    passages = ["We use Hotjar to record visits.", "We share your IP address with Hotjar, our analytics provider."]
    for number, passage in enumerate(passages):
        (tmp_path / f"{number}.txt").write_text("\n\n".join([*OPENING, passage]))
    (result,) = smallprint.check(sorted(tmp_path.iterdir()), model="fast", together=True, assume_policy=True)
    (party,) = result["third_parties"]
    assert [result["segments"][position]["text"] for position in party["evidence"]] == passages
    assert (party["company"], party["categories"]) == ("Contentsquare", ["identifiers"])


def test_a_model_that_is_fitted_on_the_written_passages_finds_a_new_name():
    page = NamedText([Segment("our payments are processed by a firm", "", "paragraph", 0)], {})
    finder = PartyFinder(fit_parties([page], list(read_written_names()) * 5, set()))
    (party,) = finder.find([Segment("Our payments are processed by Tillwright.", "", "paragraph", 0)])
    assert (party.name, party.kind) == ("Tillwright", "service_providers")


def test_scores_count_companies():
    counts = score_parties([(["Google", "Google Analytics", "Tillwright Pay"], ["AdSense", "Tillwright", "Stripe"])])
    assert [(own.right, own.predicted, own.true) for own in counts.values()] == [(2, 2, 3), (1, 1, 2), (1, 1, 1)]
