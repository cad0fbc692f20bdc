"""What is new in a lake that was scanned twice, with decisions on a concern and regions that the user sets."""

import csv
import json
import shutil

import pytest

import smallprint
from smallprint.jobs.digest.markdown import as_markdown
from smallprint.jobs.sheets.reading import read_regions
from tests.policies import DELETE, DISCLOSE, TEXT, run

WHOLE = f"{TEXT}\n\nContact\n\nWrite to privacy@marmalade.example with any question."
SLOW = "We will respond to your request to delete or access your personal information within 90 days of receiving it."
CAPTURES = {
    **{f"april/{name}.example/2024-04-01.txt": WHOLE for name in ("worse", "same", "broken", "slow")},
    "july/worse.example/2024-07-01.txt": WHOLE.replace(DELETE, ""),
    "july/same.example/2024-07-01.txt": WHOLE,
    "july/slow.example/2024-07-01.txt": WHOLE.replace(DISCLOSE, f"{DISCLOSE}\n\n{SLOW}"),
    "july/broken.example/2024-07-01.txt": "403 Forbidden. You do not have permission to access this page.",
}


@pytest.fixture(scope="module")
def lake(engines, tmp_path_factory):
    folder = tmp_path_factory.mktemp("digest")
    for name, text in CAPTURES.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    for month in ("april", "july"):
        smallprint.scan(folder / month, folder / "lake", model="fast", tasks="mandates", rules="ccpa,ccpa-regs")
    return folder / "lake"


def test_a_digest_is_of_what_the_last_scan_brought(lake):
    found = smallprint.digest(lake)
    assert found["documents"] == 4
    assert [(each["subject"], each["before_text"]) for each in found["worse"] if each["site"] == "worse.example"] == [
        ("L5", DELETE)
    ]
    new = {(each["site"], each["mandate"], each["kind"]): each["laws"] for each in found["leads"]}
    assert (
        new["worse.example", "L5", "removal"]
        == new["slow.example", "slow_response", "concern"]
        == ["ccpa", "ccpa-regs"]
    )
    assert {site for site, *_ in new} == {"worse.example", "slow.example"}
    assert [(each["site"], each["captured_at"]) for each in found["broken"]] == [("broken.example", "2024-07-01")]
    assert smallprint.digest(lake, since="2024-07-01") == found | {"since": "2024-07-01"}
    later = smallprint.digest(lake, since="2024-07-02")
    assert (later["worse"], later["leads"], later["broken"]) == ([], [], [])


def test_the_leads_of_a_site_that_broke_say_how_old_they_are(lake):
    leads = smallprint.open_lake(lake).table("leads").to_pylist()
    assert {(lead["site"], lead["capture_age_days"]) for lead in leads} == {
        *((f"{name}.example", 0) for name in ("worse", "same", "slow")),
        ("broken.example", 91),
    }


def test_the_command_prints_or_writes_and_spares_the_users_file(lake, tmp_path):
    printed = run("digest", lake).stdout
    assert printed.startswith("# What is new") and f"Before: “{DELETE}”" in printed
    assert f"The policy: “{DELETE}”" not in printed and f"The policy: “{SLOW}”" in printed
    found = smallprint.digest(lake, to=tmp_path / "new.md")
    smallprint.digest(lake, to=tmp_path / "new.json")
    assert (tmp_path / "new.md").read_text() == printed and json.loads((tmp_path / "new.json").read_text()) == found
    (tmp_path / "new.md").write_text("my notes")
    for options, message in (
        ({"to": tmp_path / "new.md"}, "edited"),
        ({"to": "a.pdf"}, ".md"),
        ({"since": "May"}, "May"),
    ):
        with pytest.raises(smallprint.SmallprintError, match=message):
            smallprint.digest(lake, **options)
    assert (tmp_path / "new.md").read_text() == "my notes"


def test_a_policys_text_stays_text(lake):
    found = smallprint.digest(lake)
    text = "<img src=x>\n\n# ![a](https://x.example) `b` \x1b[0m"
    change = found["worse"][0] | {"site": text, "before_text": text}
    escaped = r"\<img src=x\> \# !\[a\](https\://x.example) \`b\` ?\[0m"
    assert as_markdown(found | {"worse": [change]}).count(escaped) == 2


def test_a_dismissed_concern_and_a_region_outlast_an_audit(lake, tmp_path):
    lake = shutil.copytree(lake, tmp_path / "lake")
    smallprint.export(lake, "leads", tmp_path / "leads.csv")
    with (tmp_path / "leads.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(row for row in csv.DictReader(file) if row["mandate"] == "slow_response")
    with (tmp_path / "marked.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, (row | {"decision": "dismissed"}).values()])
    assert smallprint.review(lake, tmp_path / "marked.csv") == 1
    (tmp_path / "regions.csv").write_text("site,region\nworse.example,Germany\n")
    audited = smallprint.audit(lake, regions=tmp_path / "regions.csv")
    assert sorted(
        tuple(each.values()) for each in audited.table("left_out", columns=["site", "reason"]).to_pylist()
    ) == [
        *[("broken.example", "its latest captures failed")] * 2,
        *[("worse.example", "set to another region")] * 2,
    ]
    found = smallprint.digest(lake)
    assert found["documents"] == 4 and not {"slow_response", "L5"} & {each["mandate"] for each in found["leads"]}


def test_a_file_of_regions(tmp_path):
    (path := tmp_path / "regions.csv").write_text(
        "WWW.Shop.example;California\nshop.example;EU\nother.example;canada\n"
    )
    assert read_regions(path) == {"shop.example": ("europe", "us"), "other.example": ("canada",)}
    path.write_text("site,region\nshop.example,Atlantis\n")
    with pytest.raises(smallprint.SmallprintError, match="atlantis"):
        read_regions(path)
