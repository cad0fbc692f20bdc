"""`check` and `rules` as a compliance officer uses them."""

import json
import re
from datetime import date
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import cli
from smallprint.conf.rule_files import load_rules
from tests.policies import ASKED, COLLECT, CORRECT, DELETE, DISCLOSE, FAIR, TEXT

POINTER = "California residents: please see our California Privacy Notice for more about your rights under the CCPA."
POLICY = f"Privacy Policy\n\nLast updated: March 4, 2024\n\n{COLLECT}\n\n{DISCLOSE}\n\nCalifornia\n\n{POINTER}"
NOTICE = "\n\n".join(("California Privacy Notice", COLLECT, "Your California privacy rights", DELETE, CORRECT, FAIR))
QUICK = {"model": "fast", "tasks": "mandates", "date": "2024-06-01"}
HOUSE = 'law = "house"\nname = "House rules"\ncitation = "Handbook 7"\nin_force_from = 2020-01-01\n'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("whole.txt", TEXT), ("policy.txt", POLICY), ("notice.txt", NOTICE)):
        Path(name).write_text(text)
    Path("date.toml").write_text(f'{HOUSE}[[rules]]\nmandate = "L1"\n')
    Path("broken.bin").write_bytes(bytes(range(32)) * 9)


def run(*words):
    return CliRunner().invoke(cli, words, catch_exceptions=False)


def check(*words):
    return run("check", *(f"--{name}={value}" for name, value in QUICK.items()), *words)


def verdicts(result):
    return {finding["mandate"]: finding["verdict"] for finding in result["findings"]}


def test_gaps_come_first_and_once_with_their_laws_and_advice():
    shown = check("whole.txt", "--rules", "ccpa,us-va,us-co").stdout
    assert shown.index("To fix (") < shown.index("Disclosed (")
    assert shown.count("(L12)") == 1
    gap = re.search(r"\(L12\): not_found\n(.*?)Nearest: ", shown, re.DOTALL)[1]
    assert all(part in gap for part in ("1798.130", "59.1-578(C) [read]", "6-1-1308", "To do: Give the address"))
    assert "(L5): other_region" in shown
    assert not re.search("complian|violat", shown, re.IGNORECASE)


def test_a_rule_file_supplies_what_is_shown():
    Path("house.toml").write_text(
        f'{HOUSE}[[rules]]\nmandate = "L8"\ntitle = "Who got it"\nadvice = "Ask Legal."\n'
        '[[rules]]\nmandate = "pets"\ntitle = "Pets"\n'
    )
    shown = check("whole.txt", "--rules", "house.toml").stdout
    assert all(part in shown for part in ("Who got it", "Handbook 7", "Ask Legal.", "Pets: not_assessed"))
    assert "1798" not in shown


def test_disclosures_do_not_depend_on_the_law():
    ccpa, gdpr = (smallprint.check("whole.txt", rules=law, **QUICK)[0] for law in ("ccpa", ["gdpr", "us-va"]))
    assert ccpa["disclosures"] == gdpr["disclosures"]
    deletion = next(each for each in gdpr["disclosures"] if each["label"] == "L5")
    assert (deletion["verdict"], deletion["granted_to"]) == ("found", "californians")
    assert gdpr["segments"][deletion["evidence"][0]]["text"] == DELETE
    assert [finding["law"] for finding in gdpr["findings"]] == ["gdpr"] * 17 + ["us-va"] * 13
    assert {tag for segment in gdpr["segments"] for tag in segment["mandates"]} <= set(verdicts(ccpa))


def test_a_sale_is_cited_for_the_opt_out_that_it_calls_for():
    sale = "We sell your personal information, such as identifiers and purchase history, to advertising partners."
    Path("seller.txt").write_text(f"{TEXT}\n\nSale of information\n\n{sale}")
    (result,) = smallprint.check("seller.txt", rules="us-va", **QUICK)
    finding = next(each for each in result["findings"] if each["mandate"] == "L9")
    assert (result["facts"]["sells"], finding["verdict"], finding["quote"]) == ("yes", "not_found", sale)


def test_sharing_for_advertising_calls_for_that_opt_out_in_virginia():
    sharing = (
        "We share identifiers and browsing activity with ad networks so that they can show you targeted advertising."
    )
    Path("ads.txt").write_text(f"{TEXT}\n\nWe do not sell personal data.\n\nAdvertising\n\n{sharing}")
    (result,) = smallprint.check("ads.txt", rules="us-va", **QUICK)
    finding = next(each for each in result["findings"] if each["mandate"] == "ads_opt_out")
    assert (finding["verdict"], finding["quote"], finding["citation"]) == ("not_found", sharing, "Va. Code 59.1-578(D)")
    assert verdicts(result)["L9"] in ("conditional", "stated_none")


def test_californias_notice_is_not_virginias():
    def deletion(*inputs):
        (result,) = smallprint.check(inputs, rules="ccpa,us-va", together=True, assume_policy=True, **QUICK)
        return [each["verdict"] for each in result["findings"] if each["mandate"] == "L5"]

    assert deletion("policy.txt") == ["refers_elsewhere", "not_found"]
    Path("virginia.txt").write_text(POLICY.replace("California", "Virginia").replace(" under the CCPA", ""))
    assert deletion("virginia.txt") == ["not_found", "refers_elsewhere"]
    assert deletion("virginia.txt", "notice.txt") == ["found", "refers_elsewhere"]


def test_an_undated_file_is_judged_as_of_today():
    today = date.today()
    for day, status in ((date(2021, 3, 4), 3), (today, 0)):
        Path("undated.txt").write_text(POLICY.replace("March 4, 2024", f"{day:%B %d, %Y}"))
        done = run("check", "undated.txt", "--model=fast", "--tasks=mandates", "--fail-on=stale", "--json")
        result = json.loads(done.stdout)
        assert (done.exit_code, result["captured_at"]) == (status, None)
        assert result["facts"]["age_days"] == result["findings"][0]["age_days"] == (today - day).days


def test_a_policy_and_its_state_notice_as_one():
    assert verdicts(smallprint.check("policy.txt", **QUICK)[0])["L5"] == "refers_elsewhere"
    (both,) = smallprint.check(["policy.txt", "notice.txt"], together=True, assume_policy=True, **QUICK)
    assert [verdicts(both)[label] for label in ("L1", "L5", "L8")] == ["found", "found", "not_found"]
    deletion = both["findings"][4]
    assert (both["segments"][deletion["evidence"][0]]["text"], deletion["granted_to"]) == (DELETE, "californians")
    assert both["segments"][both["parts"][1]["first_segment"]]["text"] == "California Privacy Notice"


def test_the_type_of_a_result_names_every_key_and_what_it_holds():
    results = smallprint.check(["whole.txt", "broken.bin"], model="fast")
    results += smallprint.check(["policy.txt", "broken.bin"], together=True, **QUICK)
    # Converting refuses a missing key or a wrong type, and drops a key that the type lacks.
    assert msgspec.convert(results, list[smallprint.CheckResult]) == results


def test_an_unreadable_notice_leaves_nothing_absent():
    (both,) = smallprint.check(["broken.bin", "policy.txt"], together=True, **QUICK)
    assert (verdicts(both)["L1"], verdicts(both)["L5"]) == ("found", "not_assessed")
    assert "broken.bin" in both["findings"][4]["reason"]
    assert "not_found" not in {each["verdict"] for each in both["disclosures"]}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["whole.txt"], 0),
        (["broken.bin"], 0),
        (["whole.txt", "--fail-on", "refers_elsewhere,not_found", "--json"], 3),
        (["whole.txt", "--fail-on", "other_region,stale"], 0),
        (["whole.txt", "--fail-on", "stale", "--date", "2025-06-01"], 3),
        (["whole.txt", "--fail-on", "stale", "--date", "2025-06-01", "--rules", "date.toml"], 0),
        (["whole.txt", "broken.bin", "--fail-on", "other_region"], 3),
        (["whole.txt", "--fail-on", "missing"], 2),
    ],
)
def test_exit_status(words, status):
    assert check(*words).exit_code == status


def test_the_page_highlights_evidence_and_keeps_text_as_text():
    Path("whole.txt").write_text(f"{TEXT}\n\nWe bake when a < b && <img src=x onerror=alert(1)> holds.")
    check("whole.txt", "broken.bin", "--html", "page.html")
    page = Path("page.html").read_text()
    assert re.search(rf'<mark id="s1-\d+">{DELETE}</mark>', page)
    assert all(f'id="{target}"' in page for target in re.findall('href="#(.*?)"', page))
    assert "&lt;img" in page
    assert "<img" not in page
    assert "Not assessed (unreadable)" in page


def test_the_page_never_replaces_an_input():
    with pytest.raises(smallprint.SmallprintError, match="among the inputs"):
        smallprint.check("whole.txt", html="./whole.txt", **QUICK)
    assert Path("whole.txt").read_text() == TEXT


def test_rules():
    assert all(law in run("rules").stdout for law in ("ccpa-regs", "us-vt", "uk-gdpr", "us-states"))
    shown = run("rules", "ccpa-regs", "--date", "2021-06-01").stdout
    assert all(part in shown for part in ("999.308(c)(4) (from memory", "Required only if", "request metrics"))
    assert len(json.loads(run("rules", "us-states", "--json").stdout)) == 23


def test_the_rule_file_in_the_docs_loads():
    page = (Path(__file__).parents[2] / "docs" / "findings.md").read_text()
    Path("wa.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    cited = {rule.mandate: rule.citation for rule in load_rules("wa.toml").rules}
    assert (cited["retention"], cited["L4"], "appeal" in cited) == ("Example Act 4(b)", "Example Act", False)


def test_questions_are_answered_beside_the_labels_and_compared_by_diff():
    admission = "We use your photos to train our <x>AI</x> models."
    Path("asked.toml").write_text(ASKED)
    Path("trains.txt").write_text(f"{TEXT}\n\n{admission}")
    printed = check("trains.txt", "whole.txt", "broken.bin", "--json", "--questions", "asked.toml").stdout
    results = list(map(json.loads, printed.splitlines()))
    assert [each["disclosures"][-1]["verdict"] for each in results] == ["found", "not_found", "not_assessed"]
    assert {(each["disclosures"][-1]["label"], len(each["findings"])) for each in results} == {("trains_ai", 15)}
    shown = check("--together", "whole.txt", "trains.txt", "--questions", "asked.toml", "--html", "page.html").stdout
    assert 'train AI models? found\n    It says: "We use your photos' in shown
    assert "<q>We use your photos to train our &lt;x&gt;AI" in Path("page.html").read_text()
    compared = run("diff", "trains.txt", "whole.txt", "--model=fast", "--questions=asked.toml", "--fail-on=removed")
    assert compared.exit_code == 3 and "trains_ai" in compared.stdout
