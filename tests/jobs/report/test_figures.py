"""The page's figures are the lake's, and each leads to the sites behind it."""

from pathlib import Path

import pytest

from smallprint.jobs.report.overview import measured_errors
from tests.jobs.report.conftest import ADMISSION, DENIAL, LOCATION, rows

DISCLOSED = ("found", "stated_none")


def latest(lake, law, **wanted):
    return rows(lake, "standings", law=law, latest=True, **wanted)


@pytest.mark.parametrize("law", ["ccpa", "gdpr"])
def test_the_overview_counts_sites_at_their_latest(lake, reader, law):
    reader.open()
    reader.choose("Law", law)
    assert f"{len(lake.table('documents'))} documents" in reader.texts(".lede")[0]
    shown = zip(reader.texts(".results tbody th"), reader.texts(".results td.count:not(.gaps)"), strict=True)
    shares, gaps = dict(shown), dict(zip(reader.texts(".results tbody th"), reader.texts(".gaps"), strict=True))
    lacking = {}
    for rule in lake.manifest.laws[law].rules:
        standings = latest(lake, law, mandate=rule.mandate)
        share = sum(row["verdict"] in DISCLOSED for row in standings) / len(standings)
        lacks = (row["site"] for row in standings if row["verdict"] in ("not_found", "other_region"))
        lacking[rule.title] = {Path(site).name if site.startswith("/") else site for site in lacks}
        assert int(shares[rule.title][:-1]) == pytest.approx(100 * share, abs=0.5)
        assert int(gaps[rule.title]) == len(lacking[rule.title])
    reader.step(reader.page.locator(".gaps a").first.click)
    assert reader.downloaded_sites() == lacking[next(iter(gaps))]


def test_the_first_screen_has_results_and_businesses(lake, reader):
    reader.open()
    (top, *_) = reader.texts(".ranked li")
    assert any(lead["summary"] in top and lead["site"] in top for lead in rows(lake, "leads", law="ccpa"))
    for selector in (".lede", ".results tbody tr >> nth=5", ".ranked li >> nth=2"):
        box = reader.page.locator(selector).bounding_box()
        assert box["y"] + box["height"] < 800


def by_period(table):
    counts, shares = ("sites", "disclosing", "refers_elsewhere"), ("share", "low", "high")
    return {
        (row["period"], row["mandate"], name): float(row[name])
        for row in table
        if int(row["sites"])
        for name in (*counts, *shares)
    }


@pytest.mark.parametrize("law", ["ccpa", "gdpr"])
def test_trends_equal_the_lakes_in_any_group(lake, reader, law):
    reader.open(view="trends", law=law)
    trends = rows(lake, "trends", law=law)
    assert by_period(reader.downloaded()) == pytest.approx(by_period(trends), abs=1.1e-4)
    reader.choose("Group", "sector: news")
    expected = by_period(rows(lake, "breakdowns", law=law, dimension="sector", value="news"))
    assert expected and by_period(reader.downloaded()) == pytest.approx(expected, abs=1.1e-4)
    reader.choose("Group", "panel")
    shown = {
        (row["period"], row["mandate"]): (int(row["sites"]), int(row["disclosing"])) for row in reader.downloaded()
    }
    panel = {(r["period"], r["mandate"]): (r["panel_sites"], r["panel_disclosing"]) for r in trends if r["panel_sites"]}
    assert panel and panel.items() <= shown.items()


def test_a_point_has_exact_values_and_leads_to_its_sites(lake, reader):
    (point,) = rows(lake, "trends", law="ccpa", mandate="L11", period="2024-Q2")
    reader.open(view="trends")
    reader.follow("Right to non-discrimination")
    line = reader.page.get_by_role("row", name="2024-Q2")
    interval = f"{point['low']:.1%} to {point['high']:.1%}"
    expected = [str(point["sites"]), str(point["disclosing"]), f"{point['share']:.1%}", interval]
    assert line.locator("td").all_text_contents()[:4] == expected
    reader.step(line.get_by_role("link").nth(1).click)
    assert 0 < len(reader.sites()) == point["disclosing"] < point["sites"]


def test_a_cell_of_sharing_counts_sites_and_leads_to_the_sentence(lake, reader):
    said = rows(lake, "sharing", category="geolocation", receiver_kind="advertisers")
    text_ids = {row["text_id"] for row in said if row["stance"] != "denied"}
    ever = {row["doc_id"]: row["site"] for row in rows(lake, "documents") if row["text_id"] in text_ids}
    now = {row["site"] for row in latest(lake, "ccpa") if row["doc_id"] in ever}
    assert now < set(ever.values())
    reader.open(view="sharing")
    cell = reader.page.get_by_title("Geolocation → advertisers")
    assert cell.inner_text() == str(len(now))
    reader.step(cell.click)
    assert set(reader.sites()) == now
    reader.follow("shop00.example")
    reader.follow("See it in the policy")
    assert reader.texts("mark[data-target]") == [LOCATION]


def test_contradictions_quote_both_sentences(reader):
    reader.open(view="contradictions", q="two minds")
    assert reader.texts("blockquote")[:2] == [DENIAL, ADMISSION]
    assert reader.downloaded()[0]["admission_text"] == ADMISSION


def test_changes_are_filtered_and_downloaded(lake, reader):
    reader.open(view="changes")
    assert reader.texts("#count")[0].startswith(f"{len(rows(lake, 'changes', law='ccpa'))} changes")
    reader.choose("Change", "removed")
    reader.choose("Seen in", "2024-Q2")
    removed = rows(lake, "changes", law="ccpa", change="removed")
    expected = {(row["site"], row["before_text"]) for row in removed if "2024-04" < str(row["after"]) < "2024-07"}
    assert expected and {(row["site"], row["before_text"]) for row in reader.downloaded()} == expected


def test_the_method_gives_the_error_on_ordinary_policies(lake, reader):
    by_label = measured_errors(lake.manifest)["mandates"]["ordinary test"]["by_mandate"]
    asked = [rule.mandate for rule in lake.manifest.laws.first.rules if rule.mandate in by_label]
    label = max(asked, key=lambda label: by_label[label]["gaps_reported"])
    errors = by_label[label]
    reader.open()
    reader.follow("Method")
    said = reader.page.locator(f".requirements article:has(code:text-is('{label}'))").inner_text()
    assert f"{errors['false_alarms']} of {errors['gaps_reported']} reported gaps were false" in said
