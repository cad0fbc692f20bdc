"""The named third parties of a policy. None of these passages was trained on."""

import pytest

from smallprint.conf.companies import load_companies
from smallprint.udfs.annotate.parties.finder import bundled_party_finder
from smallprint.udfs.annotate.parties.names import spelling_key
from smallprint.udfs.annotate.sharing.aspects import KINDS
from smallprint.udfs.text.segment import Segment

OPENING = [
    "Harbrook Privacy Policy",
    'Harbrook Ltd ("Harbrook", "we") runs this shop.',
    "Write to privacy@harbrook.example with any question.",
    "We collect your name and address when you order.",
    "We keep them for six years.",
]


def parties_of(*passages, flows=()):
    segments = [Segment(text, "", "paragraph", block) for block, text in enumerate([*OPENING, *passages])]
    return bundled_party_finder().find(segments, flows)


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
