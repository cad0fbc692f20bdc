import gzip
from datetime import date, timedelta

import pytest

from smallprint.conf.errors import InputError
from smallprint.conf.settings import Reading
from smallprint.jobs.clean.documents import identify_records, records_of
from smallprint.jobs.clean.layout import warn_of_mixed_sites, with_layout
from smallprint.lake.sources import find_sources
from smallprint.udfs.clean.layout import infer_layout
from smallprint.udfs.clean.layout_pattern import by_pattern
from tests.policies import TEXT
from tests.udfs.clean.test_records import as_tar, as_zip

DAYS = (date(2022, 3, 14), date(2023, 6, 1))
LAYOUTS = [
    "{site}/{day}.txt",
    "{site}/{day:%Y%m%d}.html",
    "{site}/{day:%Y_%m_%d}.html.gz",
    "{site}/{day:%Y%m%d}123456.txt",
    "{site}/{day}-120000.txt",
    "{site}/{day}T12-00-00Z.md",
    "{site}/{day:%d.%m.%Y}.txt",
    "{site}/Privacy Policy {day:%B %d, %Y}.pdf",
    "{site}/{day}_mirror.html",
    "{site}/{day}_{site}.html",
    "{site}/privacy/{day}.txt",
    "{site}/kunden/{day}.txt",
    "{site}/legal/en/{day}.txt",
    "{site}/{day:%Y}/{day}.txt",
    "{site}/{day:%Y/%m/%d}/index.html",
    "{site}/{day}/customers.html",
    "retail/{site}/{day}.txt",
    "{day}_{site}.txt",
    "{day:%Y}/{day:%Y%m%d} {site} privacy policy.txt",
    "{site}-{day}.html",
    "{site}_privacy_{day:%Y%m%d}.html",
    "{day}/{site}.html",
    "crawl-{day}/retail/{site}.html",
    "{day}/{site}/privacy.html",
    "websites/{site}/{day:%Y%m%d}123456/privacy/index.html",
    "web.archive.org/web/{day:%Y%m%d}123456id_/https:/{site}/privacy",
]


@pytest.mark.parametrize("sites", [("fernhollow.example", "moss-gate.co.uk"), ("Fernhollow", "New Moss Times")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_are_worked_out(layout, sites):
    expected = [(site, day) for site in sites for day in DAYS]
    paths = ["study/" + layout.format(site=site, day=day) for site, day in expected]
    assert [named[:2] for named in infer_layout(paths, above="/home/me")] == expected


def test_one_capture_each_is_not_one_site():
    found = infer_layout(["study/2023-06-01_fernhollow.txt", "study/2024-06-01_mossgate.txt"])
    assert [named.site for named in found] == ["fernhollow", "mossgate"]


def test_numbered_pages_of_a_crawl_get_no_site():
    found = infer_layout([f"study/{day}/{number}.html" for day in DAYS for number in range(3)])
    assert {named[:2] for named in found} == {(None, day) for day in DAYS}


def test_an_ambiguous_date_is_not_guessed():
    assert infer_layout(["Shop/01-02-2024.txt"])[0][:2] == ("Shop", None)
    assert infer_layout(["Shop/01-02-2024.txt"], "dmy")[0].day == date(2024, 2, 1)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("{site}/*/{date}", "/x/Moss/Gate/20230601.txt"),
        ("*_{site}_{date}.html", "/x/17_Moss_2023-06-01.html"),
        ("x/{site}/**/{day}{month}{year}", "/x/Moss/a/b/01062023.pdf"),
    ],
)
def test_a_pattern(pattern, path):
    assert by_pattern([path], pattern, None)[0][:2] == ("Moss", DAYS[1])


@pytest.mark.parametrize("pattern", ["{business}/{date}", "site/date", "{site}/{site}", "{site}/{date"])
def test_a_wrong_pattern_is_explained(pattern):
    with pytest.raises(InputError, match="at most once"):
        by_pattern([], pattern, None)


def found_in(*inputs, **options):
    reading = Reading(**options)
    sources = with_layout(find_sources(inputs), reading)
    return [each for source in sources for each in identify_records(source, records_of(source, reading), reading)]


FILES = {f"{site}/privacy/{day}.txt": TEXT.encode() for site, day in zip(("Fern", "Moss"), DAYS, strict=True)}


def test_a_folder_gives_the_same_however_it_is_named_or_packed(tmp_path, capsys):
    for path, content in FILES.items():
        (tmp_path / "study" / path).parent.mkdir(parents=True)
        (tmp_path / "study" / path).write_bytes(content)
    (tmp_path / "a.zip").write_bytes(as_zip(FILES))
    (tmp_path / "a.tgz").write_bytes(gzip.compress(as_tar(FILES)))
    loose = [f"study/{path}" for path in FILES]
    for inputs in (
        ["study"],
        ["study/*"],
        ["study/**/*.txt"],
        ["study/Fern", "study/Moss"],
        loose,
        ["a.zip"],
        ["a.tgz"],
    ):
        found = found_in(*(tmp_path / each for each in inputs))
        assert [(each.site, each.captured_at) for each in found] == [("Fern", DAYS[0]), ("Moss", DAYS[1])], inputs
    assert "2 sites, 2022 to 2023, from `{site}/*/{date}`" in capsys.readouterr().err
    with pytest.raises(InputError, match="No file matches"):
        found_in(tmp_path / "study", layout="{date}/{site}")


def test_a_capture_date_to_come_gets_a_message(tmp_path):
    (tmp_path / "t.csv").write_text(f"date,text\n{date.today() + timedelta(9)},a\n2023060112,b\n")
    to_come, past = found_in(tmp_path / "t.csv")
    assert "still to come" in to_come.record.refusal.reason
    assert (past.record.refusal, past.captured_at) == (None, DAYS[1])


def test_a_site_with_other_businesses_urls_is_warned_of(capsys):
    warn_of_mixed_sites([("Fern", "https://fern.com/p"), ("Fern", "https://legal.fern.co.uk/p"), ("Fern", None)])
    assert not capsys.readouterr().err
    warn_of_mixed_sites([("flat", "https://fern.com/p"), ("flat", "https://moss.com/p")])
    assert "flat come from fern.com, moss.com" in capsys.readouterr().err
