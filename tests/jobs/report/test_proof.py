"""Each claim stands beside the passage that proves it, on the screen and on paper."""

from datetime import date

import pypdfium2

from tests.jobs.report.conftest import ADMISSION, DENIAL, EUROPEAN, MEASURED, NEW_PARTIES, TRAINS_AI, rows, under_age
from tests.policies import DELETE, FAIR


def printed(reader):
    """The text of the printed page, without white space."""
    reader.page.emulate_media(media="print", color_scheme="dark")
    pages = pypdfium2.PdfDocument(reader.page.pdf())
    return squeezed("".join(page.get_textpage().get_text_range() for page in pages))


def squeezed(words):
    return "".join(str(words).split())


def test_a_contradiction_quotes_both_sentences(reader):
    reader.open(view="contradictions", q="two minds")
    assert reader.texts("blockquote") == [DENIAL, ADMISSION]
    assert reader.downloaded()[0]["quote"] == ADMISSION


def test_an_item_is_quoted_after_its_lead_in_and_without_marks(reader):
    reader.open(view="concerns", concern="contradiction", q="lists")
    assert reader.texts("blockquote")[1] == "We sell your email address to: […] Our Partners;"
    reader.step(reader.page.get_by_role("link", name="See it in the policy").last.click)
    assert reader.texts("mark[data-target]") == ["Our Partners;"]


def test_a_right_for_another_region_is_quoted_with_the_sentence_that_limits_it(reader):
    reader.open(view="leads", q="abroad", mandate="L5")
    assert reader.texts("blockquote") == [f"{EUROPEAN} […] {DELETE}"]


def test_see_what_changed_opens_the_leads_own_versions_at_its_sentence(lake, reader):
    (change,) = rows(lake, "changes", site="Bumble", law="ccpa", change="dropped_denial")
    reader.open(view="leads", q="bumble", kind="withdrawn_promise")
    assert reader.texts("figcaption")[0].startswith("Before, on 2024-05-01")
    reader.follow("See what changed")
    versions = [reader.page.get_by_label(name, exact=True).input_value() for name in ("From", "To")]
    assert versions == [change["before_doc_id"], change["after_doc_id"]]
    assert reader.texts("[data-target]") == [DENIAL]


def test_a_lead_on_a_new_passage_quotes_it_under_the_later_date(reader):
    reader.open(view="leads", q="bumble", kind="worsened_term")
    lead = reader.page.locator(".lead", has_text="Training of AI")
    assert lead.locator("figcaption").text_content().startswith("After, on 2025-06-01")
    assert lead.locator("blockquote").text_content().endswith(TRAINS_AI)


def test_each_new_third_party_has_its_passage(reader):
    reader.open(view="changes", q="bumble", change="new_third_party")
    assert reader.texts("blockquote")[-1] == " ".join(NEW_PARTIES)


def test_a_sites_revisions_have_their_edits_and_the_worst_is_first(lake, reader):
    reader.open()
    reader.follow("Bumble", ".worse")
    revisions = sorted(rows(lake, "revisions", site="Bumble"), key=lambda row: -len(row["worse"]))
    assert reader.texts(".revision h2") == [f"Between {row['before']} and {row['after']}" for row in revisions]
    assert "Between 2024-05-01 and 2024-11-01" in reader.texts("[data-target] h2")
    assert DENIAL in reader.texts(".revision blockquote")[0]
    assert under_age("18 13.").removesuffix(".").replace("18", "18.") in map(str.strip, reader.texts("blockquote"))
    assert MEASURED in "".join(reader.texts(".revision h3 ~ * blockquote"))


def test_a_case_file_prints_a_removal_with_both_captures(lake, reader):
    (lead,) = rows(lake, "leads", site="shop02.example", law="ccpa", mandate="L11")
    earlier = min(rows(lake, "documents", site="shop02.example"), key=lambda row: row["captured_at"])
    reader.open(view="site", site="shop02.example")
    text = printed(reader)
    for words in (lead["citation"], lead["captured_at"], lead["sha256"], earlier["sha256"], "not a legal conclusion"):
        assert squeezed(words) in text
    sides = [part.partition("After,on")[0] for part in text.split(f"Before,on{earlier['captured_at']}")[1:]]
    assert any(squeezed(FAIR) in side for side in sides)
    assert date.fromisoformat(text.partition("Reportwrittenon")[2][:10]) > lead["captured_at"]
    assert ("Dismiss" in text, "Informationwecollect" in text.partition("Models:")[2]) == (False, False)


def test_a_case_file_names_the_business_and_drafts_a_letter_from_confirmed_leads(lake, reader):
    (lead,) = rows(lake, "leads", site="Bumble", law="ccpa", kind="withdrawn_promise")
    reader.open(view="site", site="Bumble")
    assert reader.texts(".party dd")[:2] == ["Bumble Trading Inc.", "privacy@bumble.example"]
    assert ("2024-04" in reader.texts(".case")[0], "2024-04-01" in reader.texts(".case")[0]) == (True, False)
    assert not reader.page.locator(".letter").is_visible()
    item = reader.page.locator(".lead", has_text=lead["summary"])
    item.get_by_role("button", name="Confirm").click()
    item.get_by_label("Note").fill("for our eyes")
    letter, text = reader.saved("Download the letter").read_text(encoding="utf-8"), printed(reader)
    reader.page.evaluate("localStorage.clear()")
    reader.step(reader.page.reload)
    assert all(words in letter for words in ("To: Bumble Trading Inc.", lead["citation"], DENIAL))
    assert ("\n2. " in letter, "for our eyes" in letter, "foroureyes" in text) == (False, False, False)
    assert "DearSirorMadam" in text
