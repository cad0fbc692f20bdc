import pytest

import smallprint
from tests.policies import BODY, COLLECT, CORRECT, DELETE, DISCLOSE, FAIR, cleaned, texts

RIGHTS = [DELETE, CORRECT, FAIR]
LAYOUTS = {
    "spans in list items": "<ul><li><span>{}</span></li><li><span>{}</span></li><li><span>{}</span></li></ul>",
    "list items with ids": '<ol><li id="menu-item-1">{}</li><li id="share">{}</li><li id="comment-3">{}</li></ol>',
    "list in a cell": "<table><tr><td><ul><li>{}</li><li>{}</li></ul></td><td>{}</td></tr></table>",
    "bare text in a section": "<section>{}<p>{}</p>{}</section>",
    "several articles": "<article><p>{}</p></article><article><p>{}</p></article><article>{}</article>",
    "deep wrappers": "<div>" * 400 + "<p>{}</p><p>{}</p>" + "</div>" * 400 + "<p>{}</p>",
    "accordion": '<details>{}</details><div class="collapse" style="display:none">{}</div><div hidden>{}</div>',
    "tabs": '<div role="tabpanel">{}</div><div role="tabpanel" aria-hidden="true">{}</div><template>{}</template>',
    "form": '<form action="/"><input name="state"><p>{}</p><p>{}</p><p>{}</p></form>',
    "modal": '<div role="dialog"><p>{}</p><p>{}</p><p>{}</p><button>OK</button></div>',
    "unclosed menu": "<nav><a href='/'>Home</a><p>{}</p><p>{}</p><p>{}</p>",
    "wrapper named like furniture": '<div class="footer"><p>{}</p><p>{}</p><p>{}</p></div>',
    "section about cookies": '<div id="cookie-notice"><p>{}</p><p>{}</p></div><p>{}</p>',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_keeps_rights_in_order(layout):
    kept = texts(f"<html><body>{LAYOUTS[layout].format(*RIGHTS)}</body></html>")
    assert [text for text in kept if text in RIGHTS] == RIGHTS


def test_inline_markup_neither_splits_nor_pads_words():
    assert texts("<p>We <b>do n</b>ot <a href='#'>sell</a>&nbsp;it&shy;ems.</p><script>x()</script>") == [
        "We do not sell items."
    ]


def test_headings_and_table_headers_are_context():
    page = """<h1>Policy</h1><h2>Sales</h2><table><tr><th>Category</th><th>Sold?</th><th>To whom</th></tr>
        <tr><td rowspan=2>Identifiers</td><td>Yes</td><td>Advertisers</td></tr>
        <tr><td>No</td><td>Banks</td></tr></table>
        <h2>Rights</h2><p><b>Deletion</b></p><p>Ask us.</p>"""
    context = {segment.text: segment.context for segment in cleaned(page).segments}
    assert context["Yes"] == "Policy > Sales > Identifiers > Sold?"
    assert context["Banks"] == "Policy > Sales > Identifiers > To whom"
    assert context["Ask us."] == "Policy > Rights > Deletion"


OPT_OUT = "We use cookies. You have the right to opt out of the sale or sharing of your personal information."
LINK = '<a href="/choices">Do Not Sell or Share My Personal Information</a>'
FURNITURE = {
    "footer": f"<footer><p>{OPT_OUT}</p>{LINK}</footer>",
    "unmarked footer": f"<div><a href='/'>Home</a> | {LINK}</div><div>© 2024 Marmalade Café</div>",
    "banner": f'<div class="cookie-banner"><p>{OPT_OUT}</p><button>Accept all</button>{LINK}</div>',
    "consent tool": f'<div id="onetrust-consent-sdk"><p>{OPT_OUT}</p>{LINK}</div>',
}


@pytest.mark.parametrize("kind", FURNITURE)
def test_furniture_is_no_policy_text_but_its_link_is_recorded(kind):
    document = cleaned(f"<body>{BODY}{FURNITURE[kind]}</body>")
    assert not any("Sell" in segment.text or "opt out" in segment.text for segment in document.segments)
    assert document.do_not_sell_link
    assert not cleaned(BODY).do_not_sell_link


def test_long_cookie_settings_are_kept_and_earn_no_mandate(tmp_path):
    page = tmp_path / "page.html"
    page.write_text(f'<body>{BODY}<div id="onetrust-consent-sdk">{f"<p>{OPT_OUT}</p>" * 12}</div></body>')
    (result,) = smallprint.check(page, rules="c3pa")
    dialog = [segment for segment in result["segments"] if segment["kind"] == "dialog"]
    assert len(dialog) == 24
    assert not any(segment["mandates"] for segment in dialog)
    assert result["findings"][8]["verdict"] == "not_found"


def test_an_unmarked_menu_is_dropped_only_outside_the_policy():
    menu = "<ul>" + "".join(f"<li><a href='/{number}'>Aisle {number}</a></li>" for number in range(6)) + "</ul>"
    assert texts(menu + BODY + menu) == texts(BODY)
    assert "Aisle 5" in texts(BODY + menu + BODY)


def test_a_footer_may_hold_the_date():
    page = f"<p>{COLLECT}</p><p>{DISCLOSE}</p><footer><p>Last updated: May 1, 2023</p><a href='/'>Home</a></footer>"
    assert texts(page)[-1] == "Last updated: May 1, 2023"


def test_absurd_spans_and_depth():
    cell = f'<td colspan="{"9" * 5000}" rowspan="999999999">'
    assert texts(f"<table><tr>{cell}a</td>{cell}b</td></tr>" + f"<tr>{cell}c<td>d</tr>" * 2000)[:3] == ["a", "b", "c"]
    assert texts("<div>" * 10_000 + DELETE) == [DELETE]
