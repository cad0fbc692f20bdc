"""Leads: their kinds, what they quote, and which sites get none."""

from datetime import date

import pytest

from smallprint.conf.concern import charged_cases
from smallprint.conf.history import load_hints
from smallprint.conf.label import bundled_labels
from smallprint.udfs.leads.failures import latest_failures
from smallprint.udfs.leads.site import is_government_address
from tests.policies import CORRECT, DELETE, FAIR
from tests.udfs.history.histories import (
    ADMISSION,
    DENIAL,
    WHOLE,
    WITHOUT,
    adding,
    capture,
    committed,
    history,
    laws_of,
    leads,
    left_out,
    monthly,
    says,
)

EUROPEAN = WITHOUT.replace("Privacy Policy", "Europe privacy policy").replace("California", "GDPR")
ADS = says("Advertising partners set cookies here to show you ads on other sites.", "targets_ads")
OPT_OUT = says("Europeans may tell us to stop selling their personal information.", "L9", included=["europe"])
ADULTS = says("You must be at least 18 years old to open an account with us.", "child_age", value="18")
TEENS = says("You must be at least 13 years old to open an account with us.", "child_age", value="13")


def under_ccpa(*texts, **settings):
    return {subject: lead for (_, subject), lead in leads(monthly(*texts, laws="ccpa"), "ccpa", **settings).items()}


def top(*texts):
    return max(under_ccpa(*texts).values(), key=lambda lead: lead.priority)


def test_kinds_of_lead():
    found = leads([capture("2024-04-15", WHOLE), capture("2025-06-15", WITHOUT)])
    assert [found["c3pa", mandate].kind for mandate in ("L1", "L10", "L11")] == ["stale", "gap", "removal"]
    removal, rule = found["c3pa", "L11"].row(), laws_of("c3pa").first.rules[10]
    assert (removal["passage"], removal["citation"], removal["requires"]) == (FAIR, rule.citation, rule.requires)
    assert ("c3pa", "L5") not in found


@pytest.mark.parametrize("text", [WITHOUT, adding(ADMISSION, DENIAL, ADS, OPT_OUT, to=WITHOUT)])
def test_the_leads_of_a_single_capture_need_no_reading_of_its_text(text):
    unread = capture("2025-06-15", text, laws="ccpa").reading(lambda: pytest.fail("The text was read."))
    passages = [lead.passage for lead in leads([unread], "ccpa").values()]
    assert any(DELETE in passage for passage in filter(None, passages))


def test_what_regulators_charge_comes_first():
    withdrawn, selling = top(adding(DENIAL), adding(ADS)), top(adding(ADMISSION))
    denying, plain = top(adding(DENIAL, ADS)), top(WHOLE)
    assert (withdrawn.kind, selling.kind, denying.subject) == ("withdrawn_promise", "no_opt_out", "denial_beside_ads")
    assert withdrawn.summary.endswith("allows targeted advertising") and selling.passage == ADMISSION
    assert withdrawn.priority > top(adding(DENIAL), WHOLE).priority
    assert min(withdrawn.priority, selling.priority, denying.priority) > plain.priority
    lost = under_ccpa(WHOLE, WITHOUT)
    assert lost["L11"].weight < lost["L7"].weight


def test_every_charged_label_outweighs_every_other():
    weights = {True: [], False: []}
    for name in {*bundled_labels(), *charged_cases()}:
        weights[name in charged_cases()].append(load_hints().weight(name))
    assert min(weights[True]) > max(weights[False])


def test_a_concern_quotes_its_proof_and_begins_with_its_first_capture():
    row = under_ccpa(adding(DENIAL), adding(DENIAL, ADS), adding(DENIAL, ADS))["denial_beside_ads"].row()
    assert (row["kind"], row["passage"]) == ("concern", f"{DENIAL} […] {ADS}")
    assert (row["since"], row["captured_at"]) == (date(2024, 5, 15), date(2024, 6, 15))
    assert "Sephora" in row["charged"] and "opt-out" in row["requires"] and "service providers" in row["unfair_if"]
    assert "denial_beside_ads" not in under_ccpa(adding(DENIAL, ADS), adding(DENIAL))


def test_a_concern_that_the_sites_state_notice_answers_is_no_lead():
    shares = says("We share identifiers with advertisers for cross-context advertising.", "shares_for_ads")
    notice = adding(shares).replace("Privacy Policy", "California Privacy Notice")
    policy = capture("2024-04-15", adding(DENIAL, ADS), laws="ccpa")
    beside = capture("2024-04-15", notice, path="crawl/shop/{}-california.txt", laws="ccpa")
    assert ("ccpa", "denial_beside_ads") in leads([policy], "ccpa").keys() - leads([policy, beside], "ccpa").keys()


def test_a_worsened_term_is_a_lead_until_it_is_undone():
    lead = under_ccpa(adding(ADULTS), adding(TEENS))["child_age"]
    assert (lead.kind, lead.passage, lead.citation) == ("worsened_term", f"{ADULTS} → {TEENS}", None)
    assert "child_age" not in under_ccpa(adding(TEENS), adding(ADULTS))
    assert under_ccpa(WHOLE, adding(ADS))["targets_ads"].passage == f"(not stated) → {ADS}"
    assert "child_age" not in under_ccpa(adding(ADULTS), adding(TEENS), adding(ADULTS, ADS))


def test_a_gap_quotes_the_list_of_rights_that_omits_it_or_nothing():
    found = under_ccpa(WHOLE)
    assert found["L7"].passage == f"{DELETE} […] {CORRECT} […] {FAIR}"
    assert found["L7"].summary.endswith("not among the rights that it lists")
    assert (found["sources"].passage, found["sources"].position) == (None, None)
    for_europeans = WHOLE.replace("Your California privacy rights", "Your rights in Europe")
    assert under_ccpa(for_europeans)["L7"].passage is None


def test_a_refused_right_quotes_the_refusal():
    refusal = says("We do not provide copies of the information that we hold about you.", "L7", stance="refuses")
    lead = under_ccpa(adding(refusal))["L7"]
    assert lead.passage == refusal and lead.summary.endswith("refused")


def test_an_opt_out_for_another_region_is_not_called_none():
    lead = under_ccpa(adding(ADMISSION, OPT_OUT))["L9"]
    assert (lead.kind, lead.passage) == ("gap", OPT_OUT) and lead.summary.endswith("granted only in Europe")
    in_other_words = says("You can switch off personalised advertising in your settings.", "ads_opt_out")
    assert under_ccpa(adding(ADMISSION, in_other_words))["L9"].kind == "gap"


def test_a_gap_is_less_likely_beside_what_may_be_a_link_to_a_notice():
    link = says("CA residents: CCPA", "pointer", stance="mentions")
    without_link, with_link = (leads(monthly(text))["c3pa", "L11"] for text in (WITHOUT, f"{WITHOUT}\n\n{link}"))
    assert with_link.likelihood < without_link.likelihood / 2


def test_a_gap_is_less_likely_in_a_text_that_ends_in_a_bare_heading():
    long = adding(*(f"We also keep a record of order number {number} for our own accounts." for number in range(90)))
    whole, cut = (under_ccpa(f"# {text}")["L7"] for text in (long, f"{long}\n\n## State privacy rights"))
    assert cut.likelihood < whole.likelihood / 2


@pytest.mark.parametrize(("text", "law", "area"), [(EUROPEAN, "gdpr", "us"), (WITHOUT, "c3pa", "europe")])
def test_an_edition_gives_leads_only_under_its_own_laws(text, law, area):
    captures = monthly(text, laws="c3pa,gdpr")
    assert {law for law, _ in leads(captures, "c3pa,gdpr")} == {law}
    assert left_out(captures, "c3pa,gdpr", area) == "an edition for another region"


def test_the_users_region_overrules_the_text():
    captures, regions = monthly(EUROPEAN, laws="c3pa,gdpr"), {"shop": ("us",)}
    assert {law for law, _ in leads(captures, "c3pa,gdpr", regions=regions)} == {"c3pa"}
    assert left_out(captures, "c3pa,gdpr", "europe", regions=regions) == "set to another region"


def test_each_area_goes_by_its_own_edition():
    american, european = captures = monthly(WHOLE, EUROPEAN, laws="c3pa,gdpr")
    site = history(captures, "c3pa,gdpr")
    assert (site.latest("us").main, site.latest("europe").main) == (american, european)


@pytest.mark.parametrize(
    ("title", "is_side"),
    [
        ("Business Privacy Policy", True),
        ("Privacy Notice for Business Customers", True),
        ("Acme Job Applicant Privacy Notice", True),
        ("Fox Business Privacy Policy", False),
        ("Enterprise Privacy Policy", False),
    ],
)
def test_a_page_that_is_titled_for_others_gives_no_leads(title, is_side):
    reason = left_out(monthly(WHOLE.replace("Privacy Policy", title)))
    assert reason == ("no general policy for consumers" if is_side else None)


def test_a_business_page_gives_no_leads_however_old_the_general_policy():
    general, business = committed("2021-04-15", WHOLE), committed("2024-04-15", WITHOUT, "Business Privacy Policy")
    assert leads([business]) == {}
    assert {lead.capture for lead in leads([general, business]).values()} == {general}


def test_coverage():
    assert left_out(monthly(WHOLE), coverage=frozenset(["shop"])) is None
    assert "coverage" in left_out(monthly(WHOLE), coverage=frozenset(["other"]))


@pytest.mark.parametrize(
    ("name", "expected"), [("www.nasa.gov", True), ("https://x.gov.uk/a", True), ("gov.example", False), ("Gov", False)]
)
def test_government_sites(name, expected):
    assert is_government_address(name) == expected


def test_a_governments_banner():
    assert left_out(monthly(f"{WHOLE}\n\nThis is an official website of the United States government.")) == (
        "a government site"
    )


@pytest.mark.parametrize(
    ("captures", "expected"),
    [
        ([("ok", ""), ("not_policy", ""), ("empty", "")], ["1", "2"]),
        ([("empty", ""), ("ok", "")], []),
        ([("unreadable", "")], ["0"]),
        ([("ok", ""), ("not_policy", "-terms")], []),
    ],
)
def test_latest_failures(captures, expected):
    documents = [
        {"doc_id": str(at), "status": status, "captured_at": date(2024, at + 1, 1), "site": "shop", "url": None}
        | {"location": f"/crawl/shop/2024-0{at + 1}-01{page}.html", "member": ""}
        for at, (status, page) in enumerate(captures)
    ]
    assert [each["doc_id"] for each in latest_failures(documents)] == expected
