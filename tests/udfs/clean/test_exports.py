"""Texts as scrapers, data frames, mail programs and archives leave them."""

from email.message import EmailMessage
from pathlib import Path

import pytest

from smallprint.conf.settings import Reading
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.clean.extract.ligatures import with_ligatures
from tests.policies import BODY, TEXT, cleaned, records, texts

CASES = Path(__file__).parent / "cases" / "exports"
SENTENCES = [
    "We don’t sell or share your personal information.",
    "You have the right to know what personal information we have collected about you",
    "You have the right to request deletion of your personal information",
    "You have the right to correct inaccurate personal information",
    "We won’t discriminate against you for exercising these rights",
    "Contact",
]


def documents(kind):
    (path,) = CASES.glob(f"{kind}-*")
    return [clean_record(record, Reading()) for record in records(path.read_bytes(), path.name)]


@pytest.mark.parametrize(
    "kind", "docx-hidden entities escaped hyphenated icon-names mojibake r-row-names saved-email wayback".split()
)
def test_an_export_gives_the_policy_and_nothing_else(kind):
    for document in documents(kind):
        lines = [segment.text for segment in document.segments if segment.text != "Your California rights"]
        assert (document.status, document.partial, lines[0]) == ("ok", None, "Privacy Policy")
        assert lines[1].endswith(": February 18, 2025")
        assert lines[-7:-1] == SENTENCES


@pytest.mark.parametrize(
    ("kind", "cause"),
    [("bytes", "literal"), ("list-in-cell", "literal"), ("jsx", "source code"), ("vue", "source code")],
)
def test_code_is_refused_with_the_cause(kind, cause):
    (document,) = documents(kind)
    assert (document.status, cause in document.reason) == ("unreadable", True)


def test_glued_blocks_are_partial_but_one_long_line_is_not():
    assert "run together" in documents("glued")[0].partial
    assert cleaned(" ".join(TEXT.split()), "a.txt").partial is None


@pytest.mark.parametrize("codec", ["cp1252", "latin-1", "mac-roman"])
@pytest.mark.parametrize("policy", [TEXT, BODY], ids=["text", "html"])
def test_garbled_utf8_is_mended(policy, codec):
    assert texts(policy.encode().decode(codec), "a") == texts(policy, "a")


def test_sound_text_is_left_alone():
    line = "Write to SÃO PAULO, to Château Âme, or to R&D; see C:\\new and AT&T."
    assert texts(line, "a.txt") == [line]


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        ("dele", "tion", "deletion"),
        ("in", "formation", "information"),
        ("Non", "material", "Non-material"),
        ("third", "party", "third-party"),
        ("e", "mail", "e-mail"),
        ("pseudonymi", "sation", "pseudonymisation"),
        ("first", "and", "first- and"),
    ],
)
def test_a_word_keeps_only_its_own_hyphen(start, end, word):
    assert texts(f"We note {start}-\n{end} here.", "a.txt") == [f"We note {word} here."]
    assert with_ligatures(f"We note {start}\ufffe{end} here.", "") == f"We note {word} here."


def test_the_document_decides_how_it_spells_a_broken_word():
    assert texts("Go on-line.\n\nStay on-\nline.", "a.txt")[1] == "Stay on-line."
    assert texts("It is nonpublic.\n\nIt stays non-\npublic.", "a.txt")[1] == "It stays nonpublic."


def test_an_icon_alone_in_a_cell_is_its_answer():
    assert texts('<table><tr><td>Sold</td><td><i class="material-icons">check</i></td></tr></table>') == [
        "Sold",
        "check",
    ]


def test_the_wayback_toolbar_gives_the_address_in_a_page_and_in_its_text():
    address = "https://web.archive.org/web/20250402101500/https://birkcombe.example/privacy"
    as_text = cleaned(f"37 captures\n\nAbout this capture\n\nThe Wayback Machine - {address}\n\n{TEXT}", "a.txt")
    assert (documents("wayback")[0].url, as_text.url) == (address, address)
    assert as_text.segments == cleaned(TEXT, "a.txt").segments


def test_an_email_with_long_headers_and_an_attachment():
    mail = EmailMessage()
    for hop in range(90):
        mail["Received"] = f"from relay{hop}.example by mail.example; Tue, 04 Mar 2025 09:00:00 +0000"
    mail.set_content(TEXT, cte="base64")
    mail.add_attachment(b"%", maintype="application", subtype="pdf", filename="rest.pdf")
    document = cleaned(mail.as_bytes(), "mail")
    assert (document.format, document.segments) == ("email", cleaned(TEXT, "a.txt").segments)
    assert "rest.pdf was not read" in document.partial


def test_a_bare_title_is_no_policy_and_no_foreign_language():
    for title in ("Zalando Lounge Privacy Policy Statement", "Privacy Policy – Garmin International Inc"):
        assert (cleaned(title, "a.txt").status, cleaned(title, "a.txt").language) == ("not_policy", "en")


@pytest.mark.parametrize(
    "table",
    [
        '"site" "text"\n"1" "a.example" "We \\"sell\\" none."\n',
        '"site","text"\n"first","a.example","We ""sell"" none."\n',
        '"site","text",\n  \n"1","a.example","We ""sell"" none.",\n',
        'site\ttext\n1\ta.example\tWe "sell" none.\n',
    ],
)
def test_row_names_as_r_writes_them(table):
    (record,) = records(table, "table.txt")
    assert (record.site, record.content) == ("a.example", b'We "sell" none.')


@pytest.mark.parametrize("table", ["site,text\nAcme,We collect, and share", "id,text\n1,We collect, and share"])
def test_a_comma_outside_quotes_is_no_row_name(table):
    assert "more cells" in records(table, "table.csv")[0].refusal.reason


OPT_OUT = "You have the right to opt out of the sale or sharing of your personal information for advertising."


@pytest.mark.parametrize(
    "page",
    [
        f'{BODY}<div role="dialog"><h2>Your Privacy Choices</h2><p>{OPT_OUT}</p><button>Save</button></div>',
        f'{BODY}<div id="ccpa-modal"><p>{OPT_OUT}</p><button>Confirm</button></div>',
        f"{TEXT}\n\nDo Not Sell My Personal Information\n\n{OPT_OUT}\n\nConfirm My Choices",
        f"{TEXT}\n\nOpt-out Preferences\n\n{OPT_OUT}\n\nCancel Save My Preferences",
    ],
)
def test_an_opt_out_dialog_that_names_no_cookie_is_not_the_policy(page):
    judged = [segment.text for segment in cleaned(page, "a").segments if segment.kind != "dialog"]
    assert judged == texts(TEXT, "a.txt")


def test_the_policys_own_opt_out_stays_above_a_dialog():
    dialog = "Privacy Preference Center\n\nWe use cookies.\n\nConfirm My Choices"
    segments = cleaned(f"{TEXT}\n\nYour Privacy Choices\n\n{OPT_OUT}\n\n{dialog}", "a.txt").segments
    assert [segment.text for segment in segments if segment.kind != "dialog"][-1] == OPT_OUT
