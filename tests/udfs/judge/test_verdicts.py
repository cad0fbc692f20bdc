"""From sentences to verdicts, through the bundled `fast` model."""

from datetime import date
from functools import cache

import pytest

from smallprint.conf.label import released_labels
from smallprint.conf.rule_files import load_rules
from smallprint.models.folder import ModelFolder
from smallprint.udfs.judge.verdicts import findings_of
from smallprint.udfs.reader import Reader
from smallprint.udfs.statements.stored import stored_description
from smallprint.udfs.statements.updated import last_updates
from smallprint.udfs.text.segment import Segment
from tests.policies import CORRECT, DELETE, DISCLOSE, cleaned

MODEL = ModelFolder.open("fast")
reader = cache(lambda: Reader.of(MODEL, "mandates"))


def paragraphs(texts):
    return [Segment(text, "", "paragraph", at) for at, text in enumerate(texts)]


def described(segments):
    return reader().read(segments).description


def verdicts(*sentences, on="2024-06-01"):
    findings = findings_of(described(paragraphs(sentences)), load_rules("c3pa"), date.fromisoformat(on))
    return {finding.mandate: finding.verdict for finding in findings}


@pytest.mark.parametrize(
    ("on", "delete", "correct"),
    [
        ("2019-12-31", "not_in_force", "not_in_force"),
        ("2020-01-01", "not_found", "not_in_force"),
        ("2023-01-01", "not_found", "not_found"),
    ],
)
def test_rules_are_dated(on, delete, correct):
    found = verdicts("We bake bread.", on=on)
    assert (found["L5"], found["L6"]) == (delete, correct)


def test_a_disclosure_made_early_is_found():
    assert verdicts(CORRECT, on="2015-01-01")["L6"] == "found"


def test_l1_needs_a_date_whatever_the_model_says():
    assert verdicts("We may update this policy.")["L1"] == "not_found"
    assert verdicts("Last updated: May 1, 2019")["L1"] == "found"


@pytest.mark.parametrize(
    "sentence",
    [
        "We do not sell your personal information.",
        "We don’t rent, trade or sell your data.",
        "In the preceding twelve (12) months, we have not sold any personal information.",
        "Marmalade does not “sell” personal information as the CCPA defines it.",
    ],
)
def test_denying_sale(sentence):
    assert verdicts(sentence)["L2"] == "stated_none"


@pytest.mark.parametrize(
    "sentences",
    [
        ["We do not knowingly sell the personal information of minors under 16."],
        ["If you opt out, we will not sell your personal information."],
        ["If we have not sold your personal information, we will say so."],
        ["Click Do Not Sell My Personal Information."],
        ["You may direct us to not sell your personal information."],
    ],
)
def test_what_only_looks_like_denying_sale(sentences):
    assert verdicts(*sentences)["L2"] != "stated_none"


@pytest.mark.parametrize("model", ["default", "fast"])
@pytest.mark.parametrize(
    "sentences",
    [
        ["We do not sell your personal information.", "We have sold the following categories: identifiers."],
        ["We do not sell your information for money.", "However, our use of cookies may be considered a sale."],
    ],
)
def test_an_admission_outweighs_a_denial(model, sentences):
    text = Reader.of(ModelFolder.open(model), "mandates").read(paragraphs(sentences)).description
    assert (text.disclosure("L2").denied, text.sale) == (False, ("yes", [1]))


def test_from_2023_opting_out_needs_sharing_denied_too():
    only_sale = "We do not sell your personal information."
    assert verdicts(only_sale, on="2022-12-31")["L9"] == "stated_none"
    assert verdicts(only_sale, on="2023-01-01")["L9"] == "not_found"
    assert verdicts("We do not sell or share your personal information.")["L9"] == "stated_none"
    assert verdicts(only_sale, "We may collect or share personal data in an emergency.")["L9"] == "not_found"
    right = "You have the right to opt out of any sale of your information."
    assert verdicts(only_sale, right)["L9"] == "found"


def test_denying_disclosure_and_sensitive_use():
    never = "We never share your personal information with anyone."
    assert verdicts(never)["L3"] == "stated_none"
    assert verdicts(never, DISCLOSE)["L3"] == "found"
    permitted = "We do not use sensitive personal information for purposes other than those that the CCPA permits."
    assert verdicts(permitted)["L10"] == "stated_none"


def test_a_pointer_to_a_state_notice():
    pointer = "California residents should see our California Privacy Notice."
    assert verdicts(pointer)["L11"] == "refers_elsewhere"
    assert verdicts(pointer, on="2019-01-01")["L11"] == "not_in_force"
    assert verdicts("Please see the California Privacy Notice section below.")["L11"] == "not_found"


@pytest.mark.parametrize(
    ("texts", "day", "precision"),
    [
        (["Last Updated: Sept. 3rd, 2023"], "2023-09-03", "day"),
        (["This policy was last revised on 3 September 2023."], "2023-09-03", "day"),
        (["Effective date: 9/3/23"], "2023-01-01", "year"),
        (["Effective date: 9/3/23", "We are based in California."], "2023-09-03", "day"),
        (["Version of 13.09.2023"], "2023-09-13", "day"),
        (["Last modified", "2023-09-03"], "2023-09-03", "day"),
        (["Updated September 2023"], "2023-09-01", "month"),
        (["Effective: October 1, 2023", "Last updated: September 3, 2023"], "2023-09-03", "day"),
    ],
)
def test_last_updated(texts, day, precision):
    stated = last_updates([paragraphs(texts)])[0].date
    assert (stated.day.isoformat(), stated.precision) == (day, precision)


@pytest.mark.parametrize(
    "text",
    [
        "© 2023 Marmalade. All rights reserved.",
        "Effective January 1, 2020, residents of California may ask what we hold about them.",
        "See the previous version, updated May 1, 2019.",
        "Updated: February 30, 2023",
    ],
)
def test_other_dates_are_not_the_update(text):
    assert last_updates([paragraphs([text])])[0].date is None


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [
        ("We never sell or rent your personal information.", "no"),
        ("In the past 12 months we have sold identifiers and internet activity to advertising partners.", "yes"),
        (DELETE, "unclear"),
    ],
)
def test_whether_it_sells(sentence, answer):
    assert described(paragraphs([sentence])).sale[0] == answer


@pytest.mark.parametrize(
    ("before", "regions"),
    [
        ("<h2>Your rights</h2>", []),
        ("<h2>Rights of California residents</h2>", ["us-ca"]),
        ("<h2>Rights of Virginia residents</h2>", ["us-va"]),
        (
            "<h2>Your rights</h2><p>If you live in the European Economic Area, you have the following rights:</p>",
            ["eu"],
        ),
        ("<h2>Transfers</h2><p>Our servers are in the European Union.</p><h2>Your rights</h2>", []),
    ],
)
def test_whom_a_right_is_for(before, regions):
    assert described(cleaned(f"{before}<p>{DELETE}</p>").segments).disclosure("L5").regions == regions


def test_the_disclosures_of_an_earlier_release_are_read_into_statements():
    segments = paragraphs(["We do not sell your personal information.", "You cannot have your data deleted."])
    found = {"L2": [0], "L5": [1]}
    rows = [
        {"label": name, "score": 0.9 * (name in found), "evidence": found.get(name, []), "nearest": 0}
        for name in released_labels()
    ]
    text = stored_description(segments, [], rows, released_labels())
    assert (text.disclosure("L2").denied, text.sale, text.disclosure("retention")) == (True, ("no", [0]), None)
    assert (text.disclosure("L5").evidence, [each.position for each in text.refusals("L5", None)]) == ([], [1])
