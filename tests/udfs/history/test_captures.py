"""What a capture says of itself."""

import pytest

from smallprint.conf.region import people_of
from smallprint.udfs.clean.audience import audience_of
from smallprint.udfs.judge.facts import fact_row
from tests.policies import TEXT
from tests.udfs.history.histories import WHOLE, capture, described, says


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("europe privacy policy. acme llc, of san jose, united states, is the controller.", "non_us"),
        ("acme ltd organises and personalises your personal data.", "non_us"),
        ("acme, inc. is based in the united states. where the gdpr applies, we are the controller.", "unknown"),
        ("acme, inc. organises your personal data as its controller under the gdpr, and personalises ads.", "unknown"),
        ("we organise and personalise your personal data under the gdpr. 1 main st, austin, tx 78701.", "unknown"),
        ("if you reside in the united states, see our state-specific supplements.", "unknown"),
        ("uk privacy notice. california residents have rights under the ccpa.", "us"),
    ],
)
def test_editions(text, expected):
    assert audience_of(text).region == expected


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("March 4, 2024", "stale"),
        ("June 2024", "unknown"),
        ("August 2024", "current"),
        ("2023", "stale"),
        ("2024", "unknown"),
    ],
)
def test_freshness_goes_by_the_dates_precision(stated, expected):
    assert capture("2025-06-15", WHOLE.replace("March 4, 2024", stated)).freshness == expected


def test_facts():
    request = "To exercise your rights under the CCPA, call 1-800-555-0100 or email privacy@marmalade.example."
    says(request, "request_methods.email")
    says(request, "request_methods.phone", value="toll_free")
    more = f"\n\n{request}\n\nWe honor the Global Privacy Control."
    facts = fact_row(described(TEXT + more)[1], url=None, captured_at=None)
    assert (facts["request_methods"], facts["categories"]) == (["toll_free", "email"], ["identifiers", "commercial"])
    assert (facts["mentions_ccpa"], facts["mentions_opt_out_signal"], facts["audience"]) == (True, True, "us")
    assert facts["audience_evidence"] == "Your California privacy rights"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Your California privacy rights", "californians"),
        ("Your rights in the European Union", "europeans"),
        ("Your rights", "everyone"),
    ],
)
def test_whom_a_right_is_granted_to(heading, expected):
    text = WHOLE.replace("Your California privacy rights", heading)
    assert people_of(capture("2024-06-01", text).disclosures["L5"].regions) == expected
