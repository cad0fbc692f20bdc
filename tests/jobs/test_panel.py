"""The panel, the trends that are counted from it, and exports that need no join, on a small fictional lake."""

import json
import re
import shutil
from collections import Counter

import pyarrow.parquet as pq
import pytest

import smallprint
from smallprint.conf.measures import load_measure_words
from smallprint.conf.term import bundled_terms
from smallprint.lake.writer import writing
from tests.in_process import in_process  # noqa: F401
from tests.policies import ASKED, DELETE, EXAMPLES, TEXT

GENERATED = " ".join(f"{phrase.capitalize()}." for phrase in load_measure_words().generators["WordPress"].phrases)
SHARES = "We share your email address with advertising partners, such as Facebook."
CHILDREN = "We do not knowingly collect personal information from children under the age of 16."
TRAINS = "We use the photos that you upload to train our artificial intelligence models."
GERMAN = """Datenschutzerklärung

Verantwortlich für die Verarbeitung Ihrer personenbezogenen Daten auf dieser Website ist die Erle GmbH in Kassel.

Wir erheben Ihren Namen und Ihre E-Mail-Adresse, wenn Sie ein Konto anlegen, und verarbeiten diese Daten, um Ihre
Bestellungen auszuführen. Rechtsgrundlage ist Art. 6 Abs. 1 lit. b DSGVO. Wir speichern Ihre Daten, bis Sie Ihr Konto
schließen, und geben sie nur an unsere Dienstleister weiter, die sie in unserem Auftrag verarbeiten.

Sie haben das Recht auf Auskunft, Berichtigung und Löschung Ihrer personenbezogenen Daten. Sie können Ihre Einwilligung
jederzeit widerrufen und sich bei einer Aufsichtsbehörde für den Datenschutz beschweren. Wir setzen Cookies ein, damit
Sie angemeldet bleiben. Bei Fragen zum Datenschutz wenden Sie sich bitte an unseren Datenschutzbeauftragten."""
CAPTURES = [
    ("alder.example", "2019-03-01", TEXT.replace(DELETE, "")),
    ("alder.example", "2023-02-01", f"{TEXT}\n\n{TRAINS}"),
    ("alder.example", "2023-11-01", f"{TEXT}\n\n{SHARES}\n\n{TRAINS}"),
    *((f"{site}.example", "2022-09-01", f"{TEXT}\n\n{GENERATED}") for site in ("birch", "cedar")),
    ("damson.example", "2024-06-01", f"{TEXT}\n\n{CHILDREN}"),
    (None, "2024-06-01", f"{TEXT}\n\nWe name no site."),
]


@pytest.fixture(scope="module")
def lake(in_process, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("panel")
    (folder / "questions.toml").write_text(ASKED)
    captures = ({"site": site, "date": day, "text": text, "Words": "many"} for site, day, text in CAPTURES)
    (folder / "policies.jsonl").write_text("\n".join(map(json.dumps, captures)))
    options = {"model": "fast", "period": "year", "rules": ["ccpa", "gdpr"], "by": "Words"}
    return smallprint.scan(folder / "policies.jsonl", folder / "lake", questions=folder / "questions.toml", **options)


def rows(lake, table, **wanted):
    return [row for row in lake.table(table).to_pylist() if wanted.items() <= row.items()]


def test_a_site_has_a_row_in_each_period_that_its_last_capture_stands_for(lake):
    stood = {row["period"]: str(row["captured_at"]) for row in rows(lake, "panel", site="alder.example")}
    assert stood == {"2019": "2019-03-01", "2020": "2019-03-01", "2023": "2023-11-01", "2024": "2023-11-01"}
    assert Counter(row["period"] for row in rows(lake, "panel")) == {
        "2019": 1,
        "2020": 1,
        "2022": 2,
        "2023": 3,
        "2024": 4,
    }


def test_each_labels_column_adds_up_to_its_trend_under_the_first_law(lake):
    trends = {
        (row["period"], row["mandate"]): row
        for law in ("gdpr", "ccpa", "questions")
        for row in rows(lake, "trends", law=law)
    }
    assert {"L5", "legal_basis", "trains_ai"} <= {label for _, label in trends}
    for (period, label), trend in trends.items():
        column = [row[label] for row in rows(lake, "panel", period=period) if row[label] is not None]
        assert (len(column), sum(column)) == (trend["sites"], trend["disclosing"]), (period, label)


def test_every_label_and_term_has_a_column_and_a_taken_name_gets_a_prefix(lake):
    (alder,), (damson,) = (rows(lake, "panel", period="2024", site=f"{name}.example") for name in ("alder", "damson"))
    assert {*lake.manifest.labels, *bundled_terms()} <= alder.keys()
    assert {type(alder[label]) for label in lake.manifest.labels} == {bool}
    assert (alder["trains_ai"], damson["trains_ai"], damson["term_trains_ai"]) == (True, False, "silent")
    assert (damson["child_age"], damson["placeholders"], damson["by_Words"]) == (16, False, "many")
    assert "Meta" in set(alder["third_parties"]) - set(damson["third_parties"]) and alder["shares_with"]
    assert alder["words"] > 100 and 5 < alder["reading_grade"] < 20
    assert rows(lake, "panel", period="2024", site="birch.example")[0]["vague_share"] > alder["vague_share"]
    assert lake.table("panel", columns=["L5", "site"]).column_names == ["L5", "site"]


def test_trends_cover_terms_and_names_by_generator_and_count_a_template_once(lake):
    def counts(table, column, **wanted):
        return {row["value"]: (row[column], row["sites"]) for row in rows(lake, table, period="2024", **wanted)}

    assert counts("topic_trends", "saying", name="child_age", answer="16", dimension="all") == {"": (1, 4)}
    by_generator = counts("topic_trends", "saying", topic="third_party", name="Meta", dimension="generator")
    assert by_generator == {"(none)": (1, 2), "WordPress": (0, 2)}
    assert counts("breakdowns", "disclosing", mandate="trains_ai", dimension="generator") == by_generator
    panel = rows(lake, "panel", period="2024")
    once = [row for row in panel if row["counts_once"]]
    assert len(once) == len({row["template"] for row in panel}) < len(panel)
    expected = {"counted once": (sum(row["trains_ai"] for row in once), len(once))}
    assert counts("breakdowns", "disclosing", mandate="trains_ai", dimension="templates") == expected
    assert counts("topic_trends", "saying", name="Meta", dimension="templates") == expected


@pytest.mark.parametrize("table", ["sharing", "third_parties", "statements", "disclosures", "flows", "mandates"])
def test_an_export_that_is_keyed_by_text_has_each_documents_site_date_and_quote(lake, table, tmp_path):
    count = smallprint.export(lake.storage.location, table, tmp_path / "out.parquet")
    exported, documents = pq.read_table(tmp_path / "out.parquet").to_pylist(), rows(lake, "documents")
    copies = Counter(each["text_id"] for each in documents)
    assert count == len(exported) == sum(copies[row["text_id"]] for row in rows(lake, table)) > 0
    known = {(each["doc_id"], each["site"], each["captured_at"], each["text_id"]) for each in documents}
    texts = {(each["text_id"], each["position"]): each["text"] for each in rows(lake, "segments")}
    for row in exported:
        assert (row["doc_id"], row["site"], row["captured_at"], row["text_id"]) in known
        cited = row["evidence"] if "evidence" in row else [row["position"]]
        assert row["quote"] == (" … ".join(texts[row["text_id"], at] for at in cited) or None)


def test_a_forgotten_site_leaves_the_panel_even_of_an_outdated_audit(lake, tmp_path):
    copy = shutil.copytree(lake.storage.location, tmp_path / "lake")
    with writing(copy) as writer:
        writer.commit(outdates_findings=True)
    smallprint.forget(copy, site="alder.example")
    with pytest.warns(UserWarning, match="smallprint audit"):
        left = smallprint.open_lake(copy).table("panel")
    assert left.schema == lake.table("panel").schema
    assert set(left["site"].to_pylist()) == {"birch.example", "cedar.example", "damson.example"}


def test_what_a_language_is_not_read_for_is_null_and_counts_in_no_share(in_process, tmp_path):  # noqa: F811
    captures = [
        {"site": site, "date": "2024-06-01", "text": text} for site, text in (("a.de", GERMAN), ("b.com", TEXT))
    ]
    (tmp_path / "policies.jsonl").write_text("\n".join(map(json.dumps, captures)))
    lake = smallprint.scan(tmp_path / "policies.jsonl", tmp_path / "lake", model="fast", rules="gdpr")
    german, english = rows(lake, "panel")
    unread = ("L9", "gpc", "sensitive_data", "sells", "shares_with", "reading_grade")
    assert german["language"] == "de" and german["L5"] is not None
    assert [german[name] for name in unread] == [None] * 6 and None not in map(english.get, unread)
    assert [row["sites"] for row in rows(lake, "topic_trends", name="gpc", dimension="all")] == [1]


def test_the_guide_goes_from_a_lake_to_a_plot_with_no_join(lake, tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (EXAMPLES.parent / "docs" / "questions.md").read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec(code.replace("out/study", lake.storage.location), names := {})
    assert names["shares"]["trains_ai"].to_dict() == {"2019": 0, "2020": 0, "2022": 0, "2023": 1 / 3, "2024": 1 / 4}
    assert (tmp_path / "shares.png").read_bytes().startswith(b"\x89PNG")
