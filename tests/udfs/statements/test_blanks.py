import pytest

from smallprint.udfs.statements.blanks import blanks
from smallprint.udfs.text.segment import Segment


def found(*passages, kind="paragraph"):
    return [each.position for each in blanks([Segment(text, "", kind, at) for at, text in enumerate(passages)])]


@pytest.mark.parametrize(
    "passage",
    [
        "This site is run by [COMPANY NAME].",
        "Write to [Insert the officer's address].",
        "{{company_name}} respects your privacy.",
        "Call <Your Business Phone Number> with questions.",
        "We keep invoices for [period] after the sale.",
        "We keep invoices for XX years.",
        "See the cookie notice (insert link).",
        "You may email us at __________ or call.",
        "Postal address: TBD",
    ],
)
def test_an_unfilled_blank_is_found(passage):
    assert found("Privacy", passage) == [1]
    assert found(passage, kind="dialog") == []


@pytest.mark.parametrize(
    "passage",
    [
        "Write to [email protected], or to [email].",
        "Write to privacy [at] kettleworth [dot] example.",
        "Read our terms [link], or see [Contact Details](https://kettleworth.example/contact).",
        "Your shop is at [store name].kettleworth.example.",
        "Siret [company number]: 123 456 789",
        "I live in ______, and my address is ______.",
        "Name: ______ Date: ______",
        'Put "Request from [Company Name]" in the subject line.',
        "The cookie _gtm_UA-XXXXXXX is set by ___utmv.",
        "We sell print (insert and direct mail) advertising.",
    ],
)
def test_masks_links_and_forms_to_fill_in_are_no_blanks(passage):
    assert found("Privacy", passage) == []


def test_a_row_of_underscores_is_a_blank_only_where_a_value_is_announced():
    assert found("Contact us by post at:", "__________") == [1]
    assert found("Thank you for reading.", "__________") == []
    assert found("This notice applies to:", "_" * 60) == []
