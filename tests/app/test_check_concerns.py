"""Concerns, a business's own file and the memo, as a compliance officer meets them."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import cli

DOCS = Path(__file__).parents[2] / "docs"
POLICY = (DOCS / "samples" / "kettleworth.txt").read_text()
QUICK = ("policy.txt", "--model=fast", "--tasks=mandates", "--date=2026-10-01")
FAULTS = ("ignores_opt_out_signal", "charges_fee", "slow_response")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("policy.txt").write_text(POLICY)


def check(*words, business=None):
    if business is not None:
        Path("business.toml").write_text(business)
        words += ("--business=business.toml",)
    return CliRunner().invoke(cli, ["check", *QUICK, *words], catch_exceptions=False)


def test_terms_and_concerns_come_with_their_evidence():
    result = json.loads(check("--json").stdout)
    values = {name: term["value"] for name, term in result["terms"].items()}
    assert (values["response_days"], values["child_age"], values["dnt"]) == (120, 13, "silent")
    assert values["retention_periods"] == ["order records: 7 years", "server logs: 90 days"]
    assert (values["legal_name"], values["laws_named"]) == ("Kettleworth Cycles, Inc.", ["ccpa"])
    assert sorted(values["contacts"]) == ["1-800-555-0163", "privacy@kettleworth.example"]
    assert values["request_methods"] == result["facts"]["request_methods"] == ["toll_free", "email"]
    raised = {each["concern"]: each for each in result["concerns"]}
    assert tuple(raised) == FAULTS
    assert raised["slow_response"]["evidence"] == result["terms"]["response_days"]["evidence"]
    assert "120 days" in raised["slow_response"]["quote"]


def test_the_summary_is_never_a_clean_bill():
    Path("one.toml").write_text(
        'law = "a"\nname = "A"\ncitation = "A"\nin_force_from = 2020-01-01\n[[rules]]\nmandate = "L1"'
    )
    done = check("--rules=one.toml", "--fail-on=concern,not_found")
    assert done.exit_code == 0
    assert "no concern and no gap. That is no proof" in done.stdout
    assert "Not examined: other unlawful wording" in done.stdout


def test_a_waiver_holds_until_its_passage_changes():
    first = check("--fail-on=concern", business="")
    keys = {item: re.search(rf"(?m)^{item} +(\w+) +open", first.stdout)[1] for item in FAULTS}
    waivers = "".join(
        f'[[waivers]]\nitem = "{item}"\npassage = "{key}"\nreason = "Counsel"\n' for item, key in keys.items()
    )
    Path("policy.txt").write_text(POLICY.replace("RETENTION", "We like bicycles.\n\nRETENTION"))
    assert (first.exit_code, check("--fail-on=concern", business=waivers).exit_code) == (3, 0)
    Path("policy.txt").write_text(POLICY.replace("$25", "$250"))
    done = check("--fail-on=concern", "--json", business=waivers)
    result = json.loads(done.stdout)
    assert (done.exit_code, result["lapsed_waivers"]) == (3, ["charges_fee"])
    assert [each["waived"] for each in result["concerns"]] == ["Counsel", None, "Counsel"]


def test_a_gap_can_be_waived():
    key = re.search(r"(?m)^L11 +(\w+) +open", check(business="").stdout)[1]
    shown = check(business=f'[[waivers]]\nitem = "L11"\npassage = "{key}"\nreason = "In the terms"').stdout
    assert "waived: In the terms" in shown
    assert "(L11): not_found" not in shown


def test_facts_settle_conditions_and_the_file_names_the_laws():
    def verdicts(facts, *words):
        result = json.loads(check("--json", *words, business=f'laws = ["us-va"]\n[facts]\n{facts}').stdout)
        return {(each["law"], each["mandate"]): each["verdict"] for each in result["findings"]}

    facts = ("", "automates_decisions = true", "automates_decisions = false")
    assert [verdicts(each)["us-va", "profiling"] for each in facts] == ["conditional", "not_found", "not_required"]
    assert verdicts("advertises = false")["us-va", "ads_opt_out"] in ("not_found", "other_region")
    assert {law for law, _ in verdicts("", "--rules=gdpr")} == {"gdpr"}


@pytest.mark.parametrize(
    ("business", "message"),
    [
        ("[facts]\nonline = true", "fact 'online'.*online_only"),
        ('[facts]\nsells = "no"', "Expected `bool`"),
        ('[[waivers]]\nitem = "fee"\npassage = "0"\nreason = "x"', "'fee', which is no label or concern"),
        ('[[waivers]]\nitem = "L5"\npassage = "0"\nreason = " "', "reason"),
    ],
)
def test_a_faulty_file_of_a_business_is_refused(business, message):
    Path("business.toml").write_text(business)
    with pytest.raises(smallprint.SmallprintError, match=message):
        smallprint.check("policy.txt", model="fast", business="business.toml")


def test_the_memo_gives_each_fix_once_and_ranks_them():
    check("--rules=ccpa-regs,us-states,gdpr", "--html=memo.html")
    page = Path("memo.html").read_text()
    fixes = re.findall(r"<h4>\d+\. (.*?)</h4>", page)
    assert fixes.count("Rights are granted only to people in California") == 1
    assert fixes.index("It ignores opt-out signals such as Global Privacy Control") < fixes.index(
        "It may charge for an ordinary request"
    )
    assert "59.1-578" not in page.partition("The laws against the requirements</h3>")[0]
    assert "59.1-578" in page
    assert "Wording to start from" in page


def test_an_address_behind_a_link_is_a_contact_and_a_way_to_ask():
    offer = "call us toll-free at 1-800-555-0163 or email privacy@kettleworth.example"
    Path("linked.md").write_text(
        POLICY.replace(offer, "please [contact us](mailto:DPO@kettleworth.example?subject=Hi)")
    )
    Path("plain.md").write_text(POLICY.replace(offer, "please contact us"))
    linked, plain = smallprint.check(["linked.md", "plain.md"], model="fast", tasks="mandates")
    assert linked["text_id"] == plain["text_id"]
    assert [each["terms"]["contacts"]["value"] for each in (linked, plain)] == [["dpo@kettleworth.example"], []]
    assert [each["facts"]["request_methods"] for each in (linked, plain)] == [["email"], []]
