from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.models.folder import ModelFolder
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment
from tests.policies import cleaned

NO_SALE = "We do not sell your personal information."
SALE = "We sell your email address and browsing history to data brokers."
BETWEEN = "</p><h2>Security</h2><p>We encrypt disks. We lock doors. We train staff. We test.</p><h2>Partners</h2><p>"


@pytest.fixture(scope="module")
def reader():
    return Reader.of(ModelFolder.open("fast"), "flows")


@pytest.fixture
def read(reader):
    return lambda page: reader.read(cleaned(f"<html><body>{page}</body></html>").segments)


def pairs(annotation, stance="affirmed"):
    return {(row["category"], row["receiver_kind"]) for row in annotation.sharing if row["stance"] == stance}


def test_a_row_has_its_purpose_and_evidence(read):
    (row,) = read("<h2>Ads</h2><p>We share your location with advertisers to show you targeted ads.</p>").sharing
    assert row.pop("score") > 0.5
    assert list(row.values()) == ["geolocation", "advertisers", "advertising", "affirmed", [1], False]


@pytest.mark.parametrize(
    ("page", "pair"),
    [
        ("<p>Advertising networks collect your IP address when you visit.</p>", ("identifiers", "advertisers")),
        ("<p>We send your credit card number to Stripe.</p>", ("customer_records", "service_providers")),
        (
            "<p>We collect your GPS location. We may share this information with our affiliates.</p>",
            ("geolocation", "affiliates"),
        ),
        (
            "<p>We work with advertisers. These companies may collect information about your location.</p>",
            ("geolocation", "advertisers"),
        ),
        (
            "<p>We share information with our affiliates. This information may include your purchase history.</p>",
            ("commercial", "affiliates"),
        ),
        (
            "<p>We share the following with advertising partners:</p><ul><li>Device IDs</li><li>Location</li></ul>",
            ("geolocation", "advertisers"),
        ),
        (
            "<p>We share your email address with the following parties:</p><ul><li>Data brokers</li></ul>",
            ("identifiers", "data_brokers"),
        ),
        (
            "<p>We collect these categories:</p><ul><li>Identifiers</li><li>Biometric information</li>"
            "<li>Geolocation data</li></ul><p>We disclose all of the categories above to our service providers.</p>",
            ("biometric", "service_providers"),
        ),
    ],
)
def test_who_gets_what_however_it_is_put(read, page, pair):
    assert pair in pairs(read(page))


def test_a_tables_row_is_one_statement(read):
    rows = [("Category", "Disclosed to"), ("Geolocation data", "Advertising networks"), ("Identifiers", "Affiliates")]
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows[1:])
    table = f"<table><tr><th>{rows[0][0]}</th><th>{rows[0][1]}</th></tr>{cells}</table>"
    assert pairs(read(table)) == {("geolocation", "advertisers"), ("identifiers", "affiliates")}


def test_a_table_flattened_to_lines(read):
    lines = ("We have disclosed personal information as follows:", "Geolocation data", "Affiliates;", "Marketing;")
    found = pairs(read("".join(f"<p>{line}</p>" for line in lines)))
    assert ("geolocation", "affiliates") in found
    assert not any(kind == "advertisers" for _, kind in found)


@pytest.mark.parametrize(
    "text",
    [
        "We receive your email address from our business partners.",
        "You have the right to know which personal information we have sold.",
        "We sell handmade fishing rods and reels.",
        "We do not knowingly sell the personal information of children under 16.",
    ],
)
def test_what_is_no_sharing(read, text):
    annotation = read(f"<p>{text}</p>")
    assert annotation.sharing == []
    assert not any(flow["verb"] == "sell" and not flow["negated"] for flow in annotation.flows)


def test_stances(read):
    assert pairs(read("<p>We never share your location with advertisers.</p>"), "denied") == {
        ("geolocation", "advertisers")
    }
    on_consent = read("<p>We do not share your location with advertisers without your consent.</p>")
    assert (pairs(on_consent), pairs(on_consent, "conditional")) == (set(), {("geolocation", "advertisers")})
    assert [(row["purpose"], row["stance"]) for row in read(f"<p>{NO_SALE}</p>").sharing] == [("sale", "denied")]


def test_the_items_under_a_denial_are_denied(read):
    annotation = read("<p>We do not share your personal information with:</p><ul><li>advertisers</li></ul>")
    assert (pairs(annotation), ("personal", "advertisers") in pairs(annotation, "denied")) == (set(), True)


def test_a_denial_needs_no_verb_of_its_own(read):
    annotation = read("<p>We give your phone number to our vendors, but not to our subsidiaries.</p>")
    assert pairs(annotation) == {("identifiers", "service_providers")}


def test_a_denial_stops_at_but(read):
    annotation = read("<p>We never share your location, but we give your email address to our affiliates.</p>")
    assert pairs(annotation) == {("identifiers", "affiliates")}
    assert pairs(annotation, "denied") == {("geolocation", "other_third_party")}


@pytest.mark.parametrize(
    ("page", "found"),
    [
        (
            "<p>We share your email address with our affiliates, and your location with advertisers.</p>",
            {("identifiers", "affiliates"), ("geolocation", "advertisers")},
        ),
        (
            "<p>We collect:</p><ul><li>Biometric information</li><li>Education information</li></ul><h2>Ads</h2>"
            "<p>We use identifiers for marketing. We share these categories with advertising partners.</p>",
            {("identifiers", "advertisers")},
        ),
    ],
)
def test_data_goes_only_to_its_own_receiver(read, page, found):
    assert pairs(read(page)) == found


def test_a_row_that_rests_on_a_reference_says_so(read):
    (row,) = read("<p>We collect your photos. We may share this information with our affiliates.</p>").sharing
    assert (row["category"], row["evidence"], row["by_reference"]) == ("audio_visual", [0, 1], True)


def test_a_passage_that_was_read_in_another_text_has_its_own_positions(read):
    page = "<h2>Ads</h2><p>We share your location with advertisers.</p>"
    rows = [read(before + page).sharing for before in ("", "<h2>Hello</h2><p>Welcome.</p>")]
    assert [[row["evidence"] for row in own] for own in rows] == [[[1]], [[3]]]


def test_the_safety_of_the_public_is_no_sharing_with_it(read):
    page = "<p>We may disclose your information when that is needed to protect the safety of the public.</p>"
    assert not any(kind == "public" for _, kind in pairs(read(page)))


@pytest.mark.parametrize(
    ("denial", "admission", "about"),
    [
        (NO_SALE, SALE, "identifiers"),
        ("Marmalade Inc. will never sell or rent your data.", SALE, "identifiers"),
        (NO_SALE, "We may share or sell information with others without your consent.", "personal"),
    ],
)
def test_a_contradiction(read, denial, admission, about):
    (found,) = read(f"<p>{denial}{BETWEEN}{admission}</p>").contradictions
    assert (found["denial"], found["admission"], found["act"], found["about"]) == (0, 7, "sell", about)


@pytest.mark.parametrize(
    ("denial", "admission"),
    [
        ("We do not sell your personal information except as described below.", SALE),
        ("We do not sell your personal information for money.", SALE),
        ("We do not sell the personal information of children.", SALE),
        ("Nevada residents: we do not sell your personal information.", SALE),
        ("We do not sell your credit card number.", SALE),
        ("At Marmalade, we never sell dogs or cats.", SALE),
        (NO_SALE, "With your consent, we sell your email address to data brokers."),
        (NO_SALE, "We may sell your personal information as part of a merger or a sale of our assets."),
        (NO_SALE, "We may sell aggregated, anonymous information to advertisers."),
        (NO_SALE, "We share your email address with advertisers."),
        ("We do not share your personal information.", "We share your name with service providers who work for us."),
        ("We do not store your credit card number.", "We collect your credit card number."),
        ("We do not keep credit card information.", "We keep order information without credit card information."),
        ("We never collect credit card details.", "Wherever we collect credit card data, it is encrypted."),
        ("Your personal information will not be shared.", "We share your name with our marketing partners."),
        (
            "We do not share personal information with third parties for their direct marketing purposes.",
            "We share your email address with advertising networks to show you ads.",
        ),
        (NO_SALE, "We make money by selling advertising and referrals from search data."),
        (NO_SALE, f"{SALE} We do so only if you opt in."),
        (NO_SALE, "On other websites, your email address may be sold to data brokers."),
        ("We do not collect your precise location.", "We collect your approximate location."),
    ],
)
def test_what_is_no_contradiction(read, denial, admission):
    assert read(f"<p>{denial}{BETWEEN}{admission}</p>").contradictions == []


def test_an_exception_on_the_spot_is_no_contradiction(read):
    assert read(f"<p>{NO_SALE} However, we sell your email address to data brokers.</p>").contradictions == []


@pytest.mark.parametrize(
    "before",
    ["<h2>Payments</h2>", "<h2>Cookies</h2>", "<p>You may ask us not to sell your personal information.</p>"],
)
def test_a_denial_holds_only_for_its_occasion(read, before):
    assert read(f"{before}<p>{NO_SALE}{BETWEEN}{SALE}</p>").contradictions == []


@pytest.mark.parametrize(("seller", "count"), [("Marmalade", 1), ("Publishers", 0)])
def test_a_seller_that_goes_by_a_name_is_the_business(read, seller, count):
    about = f"{seller} may write to you. {seller} will answer. We work with publishers, too."
    sale = f"{seller} may sell your email address and browsing history to data brokers."
    assert len(read(f"<p>{NO_SALE}{BETWEEN}{about} {sale}</p>").contradictions) == count


def test_a_warning_that_posts_are_public_is_sharing(read):
    annotation = read("<p>Any personal information that you post in our forums is visible to the public.</p>")
    assert pairs(annotation) == {("personal", "public")}


def test_a_model_without_the_weights_has_flows_and_no_sharing():
    model = ModelFolder.open("fast")
    files = {name: digest for name, digest in model.manifest["files"].items() if name != "sharing.npz"}
    reader = Reader.of(replace(model, manifest=model.manifest | {"files": files}), "flows")
    annotation = reader.read([Segment("We share your personal information with advertisers.", "", "paragraph", 0)])
    assert (bool(annotation.flows), annotation.sharing, annotation.contradictions) == (True, None, None)


PIECES = [NO_SALE, SALE, "We share:", "İ Location", "This includes your name.", "the categories above", "but", " "]
LINES = st.tuples(st.lists(st.sampled_from(PIECES), min_size=1, max_size=2), st.integers(0, 3))


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.lists(LINES, min_size=1, max_size=8))
def test_evidence_is_in_the_text_whatever_its_layout(reader, drawn):
    kinds = "paragraph", "item", "cell", "heading"
    segments = [Segment(" ".join(words), "Sold > To", kinds[kind], at) for at, (words, kind) in enumerate(drawn)]
    rows = reader.read(segments).sharing
    assert all(0 <= at < len(segments) for row in rows for at in row["evidence"])
    assert len({(row["category"], row["receiver_kind"], row["purpose"]) for row in rows}) == len(rows)
