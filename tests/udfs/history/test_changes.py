"""Which captures are compared, and what counts as a change between them."""

from datetime import date

import pytest

from smallprint.udfs.history.doubts import MAYBE_REWORDED
from smallprint.udfs.history.pages import is_side_page, page_of
from tests.policies import CORRECT, DELETE, DISCLOSE, FAIR
from tests.udfs.history.histories import WHOLE, WITHOUT, capture, changes, committed, history, leads, mandates, monthly

POINTER = "\n\nCalifornia residents should read our separate California Privacy Notice."
NOTICE = f"California Privacy Notice\n\n{DELETE}\n\n{FAIR}"
UPGRADE = "Apply technical or declaration upgrade on Shop Privacy Policy"
ERASURE = "If you are in the European Economic Area, you have the right to request erasure of your personal data."
DENIES = WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\nWe do not sell your personal information.")
ADMISSION = (
    "We sell identifiers and internet activity to advertising partners, and share them for targeted advertising."
)
ADMITS = WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\n{ADMISSION}")
BUSINESS = WHOLE[: WHOLE.index("Your California")].replace("Privacy Policy", "Privacy for business customers")


def rows(captures, laws="c3pa"):
    return [change.row() for change in history(captures, laws).changes]


def test_removed_and_added_with_their_text():
    removed, added = rows(monthly(WHOLE, WITHOUT, WHOLE.replace("March 4", "June 1")))
    shown = ("law", "mandate", "change", "before", "after", "before_text", "alternates", "doubt")
    expected = ["c3pa", "L11", "removed", date(2024, 4, 15), date(2024, 5, 15), FAIR, False, None]
    assert [removed[key] for key in shown] == expected
    assert (added["change"], added["after_text"]) == ("added", FAIR)


def test_variants_alternate_but_a_last_removal_stands():
    found = rows(monthly(WHOLE, WITHOUT, WHOLE, WITHOUT))
    assert [(row["alternates"], bool(row["doubt"])) for row in found] == [(True, True), (True, True), (False, False)]


def test_moved_to_a_notice_whether_or_not_that_was_scanned():
    assert changes(monthly(WHOLE, WITHOUT + POINTER)) == [("L11", "moved", 5)]
    notice = capture("2024-05-15", NOTICE, path="crawl/shop/{}-ca.txt")
    captures = [*monthly(WHOLE, WITHOUT + POINTER, WITHOUT + POINTER), notice]
    assert changes(captures) == [("L11", "moved", 5)]
    latest, asked = history(captures).latest("us"), mandates().by_law["c3pa"]
    assert (latest.verdict(asked["L11"]), latest.verdict(asked["L10"])) == ("found", "not_found")


@pytest.mark.parametrize(
    "second",
    [
        WHOLE[: WHOLE.index("Your California")],
        WHOLE[: WHOLE.index(FAIR) + 11],
        WHOLE + "\n\nVisitor 81723. Session a8f3c.",
        WHOLE.replace("any of your privacy rights", "any of these rights"),
        "This policy applies to users in the European Economic Area.\n\n" + WITHOUT.replace("California", "GDPR"),
        WITHOUT.replace("Privacy Policy", "Europe privacy policy").replace("California ", ""),
    ],
    ids=["cut off", "cut in a sentence", "a counter", "reworded", "another edition", "titled for Europe"],
)
def test_no_change(second):
    assert changes(monthly(WHOLE, second, WHOLE)) == []


def test_a_policy_that_turns_european_for_good_is_compared_with_a_doubt():
    plain = WHOLE.replace("California ", "")
    european = WITHOUT.replace("Privacy Policy", "Europe privacy policy").replace("California ", "")
    european += "".join(f"\n\nOur shop number {n} has its own recipes." for n in range(4))
    (row,) = rows(monthly(plain, european, european + " Thanks."))
    assert (row["mandate"], row["change"]) == ("L11", "removed") and "edition" in row["doubt"]
    assert changes(monthly(plain, european, plain)) == changes(monthly(WHOLE, european)) == []


def test_a_policy_that_grew_at_its_end_was_not_cut_off():
    assert ("L11", "added", 5) in changes(monthly(WHOLE[: WHOLE.index("Your California")], WHOLE))
    assert changes(monthly(WHOLE[: WHOLE.index(FAIR) + 11], WHOLE)) == []


def test_a_dated_stub_after_a_long_capture_is_passed_over():
    long = WHOLE + "".join(f"\n\nWe keep the records of shop number {n} for a year." for n in range(150))
    stub = "Privacy Statement\n\nLast updated: May 2024\n\nWe have rewritten our statement, so that it is plainer."
    captures = monthly(long, stub)
    assert changes(captures) == []
    assert {lead.capture for lead in leads(captures).values()} == {captures[0]}


def test_the_model_wavering_is_no_change():
    captures = monthly(WHOLE, WHOLE + " Thank you.", WITHOUT)
    captures[1].disclosures["L11"] = captures[1].disclosures["L11"]._replace(evidence=[], score=0.1)
    assert changes(captures) == [("L11", "removed", 6)]


def test_a_partly_read_capture_gives_no_change_and_no_lead():
    captures = [capture("2024-04-15", WHOLE), capture("2024-05-15", WITHOUT, partial="2 pages are images")]
    assert (changes(captures), leads(captures)) == ([], {})
    assert history(captures).left_out == {"us": "read only in part"}
    assert changes([*captures, capture("2024-06-15", WHOLE)]) == []
    assert changes([*captures, capture("2024-06-15", WITHOUT)]) == [("L11", "removed", 6)]


def test_another_archive_is_no_change_and_next_months_folder_is():
    first = capture("2024-04-15", WHOLE)
    assert changes([first, capture("2024-05-15", WITHOUT, path="other/Shop Inc/{}.md")]) == []
    assert changes([capture("2024-05-15", WITHOUT, path="may/shop/{}.txt"), first]) == [("L11", "removed", 5)]


@pytest.mark.parametrize("page", ["Business Privacy Policy", "Mobile Privacy Policy"])
def test_two_pages_of_one_service_are_not_compared(page):
    policy = committed("2024-04-10", WHOLE)
    captures = [committed("2024-03-10", BUSINESS, page), policy, committed("2024-05-10", BUSINESS + " Thanks.", page)]
    assert changes(captures) == []
    assert {lead.capture for lead in leads(captures).values()} == {policy}


def test_the_last_commit_of_a_day_stands():
    captures = [committed("2024-04-10", WHOLE, hour=9), committed("2024-04-10", WHOLE, hour=10)]
    captures += [committed("2024-05-10", WHOLE + " Thanks.", hour=9), committed("2024-05-10", WITHOUT, hour=17)]
    assert changes(captures) == [("L11", "removed", 5)]


@pytest.mark.parametrize("message", [UPGRADE, "Refilter Shop Privacy Policy"])
def test_a_change_of_the_archives_selectors_is_a_doubt_and_no_lead(message):
    captures = [committed("2024-04-10", WHOLE), committed("2024-05-10", WITHOUT, message=message)]
    (row,) = rows(captures)
    assert row["change"] == "removed" and message in row["doubt"]
    assert ("c3pa", "L11") not in leads(captures)


def test_an_earlier_date_is_a_doubt():
    (row,) = rows(monthly(WHOLE, WITHOUT.replace("2024", "2021")))
    assert "earlier date" in row["doubt"]


def test_a_right_that_only_europeans_keep_is_narrowed():
    narrowed = WHOLE.replace(DELETE, "") + f"\n\nEurope\n\n{ERASURE}"
    assert changes(monthly(WHOLE, narrowed)) == [("L5", "narrowed", 5)]
    assert leads(monthly(WHOLE, narrowed))["c3pa", "L5"].kind == "removal"
    under_both = rows(monthly(WHOLE, narrowed, laws="c3pa,gdpr"), "c3pa,gdpr")
    assert [(row["law"], row["change"]) for row in under_both] == [("c3pa", "narrowed"), ("gdpr", "added")]


def test_a_slight_edit_narrows_a_right_only_if_it_names_other_places():
    def granting(who, what="request deletion of", heading="Your rights"):
        right = f"{who} have the right to {what} your personal information at any time, by writing to our privacy team."
        return WHOLE.replace(DELETE, "").replace(DISCLOSE, f"{DISCLOSE}\n\n{heading}\n\n{right}")

    both, one = (granting(f"If you live in {places}, you") for places in ("California or the EEA", "the EEA"))
    assert changes(monthly(both, one)) == [("L5", "narrowed", 5)]
    assert changes(monthly(granting("You"), granting("You", "request erasure of", "Our office in Europe"))) == []


@pytest.mark.parametrize(
    ("ending", "doubt"),
    [
        ("", None),
        ("You have the following rights:\n\nTo delete your account.", None),
        ("You have the following rights:\n\nWe keep our servers secure.", "lists none"),
        ("## State privacy rights", "bare heading"),
    ],
)
def test_a_capture_that_lacks_what_it_announces_is_in_doubt(ending, doubt):
    (row,) = (row for row in rows(monthly(WHOLE, f"{WITHOUT}\n\n{ending}")) if row["mandate"] == "L11")
    assert row["change"] == "removed"
    assert doubt in row["doubt"] if doubt else row["doubt"] is None


def test_a_change_stands_under_each_law_whose_people_had_the_right():
    laws = "c3pa,ccpa-regs,us-va,gdpr"
    found = rows(monthly(WHOLE, WHOLE.replace(CORRECT, ""), laws=laws), laws)
    assert [(row["law"], row["mandate"]) for row in found] == [("c3pa", "L6"), ("ccpa-regs", "L6")]


@pytest.mark.parametrize(
    ("before", "after", "kind", "texts"),
    [
        (DENIES, WHOLE, "dropped_denial", ("We do not sell your personal information.", None)),
        (DENIES, ADMITS, "began_selling", ("We do not sell your personal information.", ADMISSION)),
        (WHOLE, ADMITS, "began_selling", (None, ADMISSION)),
        (ADMITS, DENIES, "stopped_selling", (ADMISSION, "We do not sell your personal information.")),
    ],
)
def test_changes_in_selling(before, after, kind, texts):
    (row,) = [row for row in rows(monthly(before, after)) if row["change"].endswith(("denial", "selling"))]
    assert (row["change"], row["before_text"], row["after_text"]) == (kind, *texts)


def test_a_denial_that_goes_as_a_pointer_comes_is_a_doubt_and_no_lead():
    captures = monthly(DENIES, WHOLE + POINTER)
    (row,) = [row for row in rows(captures) if row["change"] == "dropped_denial"]
    assert "another page" in row["doubt"]
    assert "withdrawn_promise" not in [lead.kind for lead in leads(captures).values()]


def test_a_promise_in_passing_is_a_denial():
    promise = "Trust matters to our kitchen, and that is why we will never sell your data or use it for advertising."
    (row,) = [row for row in rows(monthly(f"{WHOLE}\n\n{promise}", WHOLE)) if row["change"] == "dropped_denial"]
    assert (row["before_text"], row["doubt"]) == (promise, None)


def test_the_loss_of_what_the_model_was_unsure_of_is_a_doubt():
    captures = monthly(WHOLE, WITHOUT)
    captures[0].disclosures["L11"] = captures[0].disclosures["L11"]._replace(score=0.8)
    (row,) = rows(captures)
    assert row["change"] == "removed" and "may not have been" in row["doubt"]


def test_a_sentence_on_the_topic_in_place_of_the_disclosure_is_a_doubt():
    (row,) = rows(monthly(WHOLE, WHOLE.replace(FAIR, "Members of our club may be offered a different price.")))
    assert (row["change"], row["doubt"]) == ("removed", MAYBE_REWORDED)


def test_a_loss_in_a_rewritten_policy_is_firm_though_its_words_are_used_for_something_else():
    abroad = "Your personal information is transferred to and stored in the United States and other countries."
    merger = "In a merger, our records may be among the assets that are transferred."
    others = "".join(f"\n\nOur shop number {n} has its own recipes." for n in range(4))
    found = rows(monthly(f"{WHOLE}\n\n{abroad}", f"{WHOLE}\n\n{merger}{others}", laws="gdpr"), "gdpr")
    assert [(row["mandate"], row["change"], row["doubt"]) for row in found] == [("transfers", "removed", None)]


def test_a_doubt_of_the_earlier_passage_leaves_the_gap_a_lead():
    captures = monthly(WHOLE, WITHOUT)
    captures[0].disclosures["L11"] = captures[0].disclosures["L11"]._replace(score=0.8)
    assert leads(captures)["c3pa", "L11"].kind == "gap"


def test_a_pointer_for_californians_moves_no_european_right():
    right = "You have the right to lodge a complaint with your data protection authority."
    before = WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\n{right}")
    (row,) = rows(monthly(before, WHOLE + POINTER, laws="gdpr"), "gdpr")
    assert (row["mandate"], row["change"]) == ("complaint", "removed")


def test_a_hedged_denial_is_not_dropped():
    hedged = DENIES.replace("do not sell your personal information", "never sell or rent data without your consent")
    assert "dropped_denial" not in [kind for _, kind, _ in changes(monthly(DENIES, hedged))]


def test_categories_and_recipients_that_are_no_longer_named():
    table = "We disclose inferences and geolocation data to data brokers and to law enforcement."
    (row,) = rows(monthly(WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\n{table}"), WHOLE))
    assert (row["change"], row["before_text"]) == ("stopped_naming", table)
    assert all(name in row["summary"] for name in ("geolocation", "inferences", "data brokers", "government"))


@pytest.mark.parametrize(
    ("location", "url", "page"),
    [
        ("/crawl/shop/2024-06-01.html", None, ""),
        ("/crawl/shop/2024-06-01-ca.html", None, "ca"),
        ("/crawl/shop/cookies/20240601.html", None, "cookies"),
        ("/crawl/2024-06-01/shop.html", None, ""),
        ("/crawl/2024-06-01_shop.txt", None, ""),
        (f"/repo/shop/Business Privacy Policy.md@{'a' * 40}", None, "business"),
        ("/saved/page.html", "https://www.shop.example/privacy/?ref=1", "shop.example/privacy"),
    ],
)
def test_which_page_a_capture_is(location, url, page):
    assert page_of(location, "", url, "shop", date(2024, 6, 1)) == page


def test_a_sites_own_name_makes_no_side_page():
    assert is_side_page("shop.example/careers/privacy") and not is_side_page("business.example/privacy")
