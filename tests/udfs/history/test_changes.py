"""Which captures are compared, and what counts as a change between them."""

from datetime import date

import pytest

from smallprint.udfs.history.doubts import MAYBE_NEVER_MADE, MAYBE_NOT_MADE, MAYBE_REWORDED, MAYBE_SAID_BEFORE
from smallprint.udfs.history.pages import is_side_page, page_of
from tests.policies import CORRECT, DELETE, DISCLOSE, FAIR
from tests.udfs.history.histories import (
    ADMISSION,
    DENIAL,
    WHOLE,
    WITHOUT,
    adding,
    capture,
    changes,
    committed,
    history,
    leads,
    left_out,
    mandates,
    monthly,
    rows,
    says,
)

POINTER = "\n\n" + says(
    "California residents should read our separate California Privacy Notice.", "pointer", included=["us-ca"]
)
NOTICE = f"California Privacy Notice\n\n{DELETE}\n\n{FAIR}"
UPGRADE = "Apply technical or declaration upgrade on Shop Privacy Policy"
ERASURE = says("If you are in the European Economic Area, you may have your data erased.", "L5", included=["europe"])
REFUSAL = says("You cannot have the personal information that we collected deleted.", "L5", stance="refuses")
HESITANT = says("Members who write to us keep their club prices.", "L11", score=0.7)
DENIES, ADMITS = adding(DENIAL), adding(ADMISSION)
BUSINESS = WHOLE[: WHOLE.index("Your California")].replace("Privacy Policy", "Privacy for business customers")


def test_removed_and_added_with_their_text():
    removed, added = rows(monthly(WHOLE, WITHOUT, WHOLE.replace("March 4", "June 1")))
    shown = ("law", "mandate", "change", "before", "after", "before_text", "alternates", "doubt")
    expected = ["c3pa", "L11", "removed", date(2024, 4, 15), date(2024, 5, 15), FAIR, False, None]
    assert [removed[key] for key in shown] == expected
    assert (added["change"], added["before_text"], added["after_text"]) == ("added", None, FAIR)
    assert [(row["subject"], row["direction"]) for row in (removed, added)] == [("L11", "worse"), ("L11", "better")]


def test_a_right_that_becomes_a_refusal_quotes_both():
    (row,) = rows(monthly(WHOLE, WHOLE.replace(DELETE, REFUSAL) + POINTER))
    assert (row["change"], row["before_text"], row["after_text"], row["doubt"]) == ("removed", DELETE, REFUSAL, None)
    silent, refusing = WHOLE.replace(DELETE, ""), WHOLE.replace(DELETE, REFUSAL)
    assert changes(monthly(silent, refusing, silent)) == [("L5", "refused", 5), ("L5", "dropped_refusal", 6)]


def test_a_right_that_is_struck_from_a_list_is_firmly_removed():
    longer = says("You may ask us for a copy of your records, or to amend or erase them.", "L7", "L5")
    shorter = says("You may ask us for a copy of your records, or to amend them.", "L7")
    (row,) = rows(monthly(WHOLE.replace(DELETE, longer), WHOLE.replace(DELETE, shorter)))
    assert (row["subject"], row["doubt"], row["after_text"]) == ("L5", None, shorter)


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
    captures = monthly(WHOLE, WHOLE, WITHOUT)
    captures[1] = capture("2024-05-15", WHOLE + " Thank you.", unread=[FAIR])
    assert changes(captures) == [("L11", "removed", 6)]


def test_a_partly_read_capture_gives_no_change_and_no_lead():
    captures = [capture("2024-04-15", WHOLE), capture("2024-05-15", WITHOUT, partial="2 pages are images")]
    assert (changes(captures), leads(captures)) == ([], {})
    assert left_out(captures) == "read only in part"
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
    def granting(who, what, *included):
        right = says(f"{who} have the right to {what} your information at any time.", "L5", included=included)
        return adding(right, to=WHOLE.replace(DELETE, ""))

    both = granting("If you live in California or the EEA, you", "erase", "us-ca", "europe")
    assert changes(monthly(both, granting("If you live in the EEA, you", "erase", "europe"))) == [("L5", "narrowed", 5)]
    assert changes(monthly(granting("You", "delete"), granting("You", "remove", "europe"))) == []


def test_a_new_heading_narrows_a_right_whose_words_stay():
    text = f"{WHOLE.replace(DELETE, '')}\n\nMore rights\n\n{DELETE}"
    assert changes(monthly(text, text.replace("More rights", "More rights in Europe"))) == [("L5", "narrowed", 5)]


@pytest.mark.parametrize(
    ("left", "doubt"),
    [
        ("You have the following rights:\n\nTo close your account.", None),
        ("You have the following rights:", "nothing under them"),
        ("## State privacy rights", "bare heading"),
    ],
)
def test_a_capture_that_lacks_what_it_announces_is_in_doubt(left, doubt):
    (row,) = rows(monthly(f"{WITHOUT}\n\nYou have the following rights:\n\n{FAIR}", f"{WITHOUT}\n\n{left}"))
    assert row["change"] == "removed"
    assert doubt in row["doubt"] if doubt else row["doubt"] is None


def test_a_rewrite_that_leaves_a_lead_in_bare_is_no_folded_page():
    fresh = "".join(f"\n\nOur shop number {n} has its own recipes." for n in range(4))
    (row,) = rows(monthly(f"{WITHOUT}\n\nWe promise this:\n\n{FAIR}", f"{WITHOUT}{fresh}\n\nWe promise this:"))
    assert (row["change"], row["doubt"]) == ("removed", None)


def test_a_change_stands_under_each_law_whose_people_had_the_right():
    laws = "c3pa,ccpa-regs,us-va,gdpr"
    found = rows(monthly(WHOLE, WHOLE.replace(CORRECT, ""), laws=laws), laws)
    assert [(row["law"], row["mandate"]) for row in found] == [("c3pa", "L6"), ("ccpa-regs", "L6")]


@pytest.mark.parametrize(
    ("before", "after", "kind", "texts"),
    [
        (DENIES, WHOLE, "dropped_denial", (DENIAL, None)),
        (DENIES, ADMITS, "began_selling", (DENIAL, ADMISSION)),
        (WHOLE, ADMITS, "began_selling", (None, ADMISSION)),
        (ADMITS, DENIES, "stopped_selling", (ADMISSION, DENIAL)),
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


def test_an_admission_is_said_to_stand_beside_a_denial_only_if_that_stayed():
    kept, deleted = (
        next(row for row in rows(monthly(DENIES, after)) if row["subject"] == "sells")
        for after in (
            adding(DENIAL, ADMISSION),
            adding(ADMISSION, says("We do not sell data on minors.", "sells", stance="denies_in_part")),
        )
    )
    assert "beside its denial" in kept["summary"] and "beside" not in deleted["summary"]


def test_a_hedge_beside_a_denial_and_a_sale_that_was_admitted_before_are_in_doubt():
    hedge = says("Some laws may call our cookies a sale.", "sells", score=0.85)
    assert [row["doubt"] for row in rows(monthly(DENIES, adding(DENIAL, hedge)))] == [MAYBE_NOT_MADE]
    earlier = says("Ad networks get your browsing history, to pick ads for you elsewhere.", "shares_for_ads")
    (row,) = [row for row in rows(monthly(adding(earlier), adding(earlier, ADMISSION))) if row["subject"] == "sells"]
    assert row["doubt"] == MAYBE_SAID_BEFORE


def test_the_loss_of_what_the_model_was_unsure_of_is_a_doubt():
    (row,) = rows(monthly(WHOLE.replace(FAIR, HESITANT), WITHOUT))
    assert (row["change"], row["doubt"]) == ("removed", MAYBE_NEVER_MADE)


def test_a_like_sentence_in_place_of_the_disclosure_is_a_doubt():
    like = "Nobody is treated worse for exercising any of these privacy rights."
    (row,) = rows(monthly(WHOLE, WHOLE.replace(FAIR, like)))
    assert (row["change"], row["doubt"], row["after_text"]) == ("removed", MAYBE_REWORDED, like)


def test_a_loss_in_a_rewritten_policy_is_firm_though_its_words_are_used_for_something_else():
    abroad = "Your personal information is transferred to and stored in the United States and other countries."
    says(abroad, "transfers")
    merger = "In a merger, our records may be among the assets that are transferred."
    others = "".join(f"\n\nOur shop number {n} has its own recipes." for n in range(4))
    found = rows(monthly(f"{WHOLE}\n\n{abroad}", f"{WHOLE}\n\n{merger}{others}", laws="gdpr"), "gdpr")
    assert [(row["mandate"], row["change"], row["doubt"]) for row in found] == [("transfers", "removed", None)]


def test_a_doubt_of_the_earlier_passage_leaves_the_gap_a_lead():
    assert leads(monthly(WHOLE.replace(FAIR, HESITANT), WITHOUT))["c3pa", "L11"].kind == "gap"


def test_a_pointer_for_californians_moves_no_european_right():
    right = says("You have the right to lodge a complaint with your data protection authority.", "complaint")
    before = WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\n{right}")
    (row,) = rows(monthly(before, WHOLE + POINTER, laws="gdpr"), "gdpr")
    assert (row["mandate"], row["change"]) == ("complaint", "removed")


def test_a_pointer_moves_a_right_only_for_its_own_state():
    right = says("Anybody may have their records erased.", "L5")
    laws, rest = "ccpa,us-va", WHOLE.replace(DELETE, "")
    found = rows(monthly(adding(right, to=rest), rest + POINTER, laws=laws), laws)
    assert [(row["law"], row["change"]) for row in found] == [("ccpa", "moved"), ("us-va", "removed")]


def test_a_new_name_in_a_sentence_is_no_loss_whatever_the_model_reads():
    earlier = says("Quillfeather will never charge you more for using any of your privacy rights.", "L11")
    assert changes(monthly(adding(earlier, to=WITHOUT), adding(earlier.replace("Quillfeather", "Q"), to=WITHOUT))) == []


def test_a_hedged_denial_is_weakened_and_not_dropped():
    hedged = says("We do not sell your personal information without your consent.", "sells", stance="denies_in_part")
    (row,) = [row for row in rows(monthly(DENIES, adding(hedged))) if row["subject"] == "sells"]
    assert (row["change"], row["before_text"], row["after_text"]) == ("weakened_denial", DENIAL, hedged)


def test_categories_that_are_no_longer_named():
    table = "We hold inferences, biometric information and geolocation data."
    (row,) = rows(monthly(adding(table), WHOLE))
    assert (row["change"], row["before_text"]) == ("stopped_naming", table)
    assert all(name in row["summary"] for name in ("geolocation", "inferences", "biometric"))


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
