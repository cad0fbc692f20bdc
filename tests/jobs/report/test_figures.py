"""The page's figures are the lake's, and each leads to the sites behind it."""

from pathlib import Path

import pytest

from smallprint.conf.accuracy import measured_figures
from smallprint.jobs.report.overview import measured_errors
from tests.jobs.report.conftest import ANALYTICS, LOCATION, VAGUE, rows, under_age
from tests.policies import DELETE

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


def test_the_first_screen_leads_with_businesses_and_what_got_worse_under_all_laws(lake, reader):
    reader.open()
    (top, *_) = reader.texts(".ranked li")
    assert any(lead["summary"] in top and lead["site"] in top for lead in rows(lake, "leads", rank=1))
    ranked = sorted({(lead["rank"], Path(lead["site"]).name) for lead in rows(lake, "leads")})
    assert reader.texts(".first h3")[:3] == [site for _, site in ranked[:3]]
    assert reader.texts(".worse h3")[0] == "Bumble"
    for selector in (".lede", ".first li >> nth=3", ".worse li >> nth=3"):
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
    assert panel and panel == shown


def test_a_point_has_exact_values_and_leads_to_its_sites(lake, reader):
    (point,) = rows(lake, "trends", law="ccpa", mandate="L11", period="2024-Q2")
    reader.open(view="trends")
    reader.follow("Right to non-discrimination")
    line = reader.page.get_by_role("row", name="2024-Q2")
    interval = f"{point['low']:.1%} to {point['high']:.1%}"
    expected = [str(point["sites"]), str(point["disclosing"]), f"{point['disclosing'] / point['sites']:.1%}", interval]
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
    assert {row["quote"] for row in reader.downloaded()} == {LOCATION}
    reader.follow("shop00.example")
    reader.follow("See it in the policy")
    assert reader.texts("mark[data-target]") == [LOCATION]


def test_the_first_screen_follows_the_period(lake, reader):
    def within(table, day, **wanted):
        return {row["site"] for row in rows(lake, table, **wanted) if "2024-04" < str(row[day]) < "2024-07"}

    reader.open(period="2024-Q2")
    assert set() < set(reader.texts(".first h3")) <= within("leads", "captured_at")
    assert set() < set(reader.texts(".worse h3")) <= within("changes", "after", direction="worse", doubt=None)


def test_a_concerns_count_leads_to_its_passage(lake, reader):
    (concern,) = rows(lake, "concerns", law="ccpa", concern="vague_retention")
    reader.open()
    reader.step(reader.page.locator(".concerns").get_by_role("row", name=concern["title"]).get_by_role("link").click)
    assert (reader.texts(".card h2"), VAGUE in reader.texts("blockquote")[0]) == (["lists.example"], True)
    (line,) = reader.downloaded()
    assert (line["citation"], line["filters"]) == (concern["citation"], "concern=vague_retention")


def test_a_terms_trend_is_the_lakes_and_leads_to_the_passage(lake, reader):
    reader.open(view="trends")
    reader.choose("Topic", "child_age")
    trends = rows(lake, "topic_trends", dimension="all", name="child_age")
    expected = {(row["answer"], row["period"], str(row["saying"]), str(row["sites"])) for row in trends}
    assert {(row["value"], row["period"], row["saying"], row["sites"]) for row in reader.downloaded()} == expected
    assert "out of the sites whose policy was captured in the 730 days before" in reader.texts(".lede")[0]
    reader.step(reader.page.get_by_role("row", name="13").get_by_role("link").click)
    reader.follow("Bumble")
    assert reader.texts("[data-target] blockquote") == [under_age(13)]


def test_a_third_partys_count_leads_to_the_passage(reader):
    reader.open(view="sharing")
    reader.step(reader.page.get_by_role("row", name="Google").get_by_role("link").click)
    reader.follow("Bumble")
    assert ANALYTICS in reader.texts("[data-target] blockquote")[0]


def test_a_download_has_its_filters_titles_and_sentences(reader):
    reader.open(view="sites", mandate="L5", verdict="found", group="sector: news")
    line = reader.downloaded()[0]
    assert (line["L5: Right to delete"], DELETE in line["quote"]) == ("found", True)
    assert line["filters"] == "mandate=L5; verdict=found; group=sector: news"
    for view in ("leads", "changes", "trends"):
        reader.open(view=view, mandate="L11")
        assert {(row["title"], row["filters"]) for row in reader.downloaded()} == {
            ("Right to non-discrimination", "mandate=L11")
        }


def test_each_view_says_how_often_it_is_right(reader):
    figures = {figure.claim: figure.of for figure in measured_figures() if figure.model == "default"}
    figures |= {figure.claim: figure.of for figure in measured_figures() if figure.model in (None, "fast")}
    claims = {
        "leads": "leads",
        "changes": "changes",
        "sharing": "sharing",
        "concerns": "contradictions",
        "overview": "changes",
    }
    for view, claim in claims.items():
        reader.open(view=view)
        assert figures[claim] in "".join(reader.texts(".accuracy"))
    for view in ("sites", "trends"):
        reader.open(view=view)
        assert reader.texts(".accuracy")
    reader.open(view="method")
    assert all(words in reader.texts("main")[0] for words in figures.values())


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
