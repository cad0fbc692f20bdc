"""Which date of a page is its policy's, by the bundled weights, and what is sure of a numeric one."""

import pytest

from smallprint.udfs.statements.updated import last_updates
from tests.policies import BODY, cleaned


def date_of(top, end=""):
    page = BODY.replace("Last updated: March 4, 2024", top) + end
    stated = last_updates([cleaned(page).segments])[0].date
    return stated and stated.isoformat()


@pytest.mark.parametrize(
    ("top", "end", "expected"),
    [
        ("", "<footer><p>© 2025 Acme. Site last updated: May 6, 2025</p></footer>", None),
        ("", "<footer><p>Privacy policy last updated May 6, 2025</p></footer>", "2025-05-06"),
        ("Effective: January 9, 2023", "<p>Website last updated: May 6, 2025</p>", "2023-01-09"),
        ("", "<h2>Related articles</h2><p>How to reset a password</p><p>Updated May 6, 2025</p>", None),
        ("Updated: 12. Oct. 2024.", "", "2024-10-12"),
        ("Last update: 2024. Nov. 18.", "", "2024-11-18"),
        ("Last reviewed: March 4, 2024. Next review: March 4, 2026.", "", "2024-03-04"),
        ("Effective Date: The earlier of 2024-12-23 or the date on which you accept this policy.", "", "2024-12-23"),
    ],
)
def test_the_policys_own_date_is_taken(top, end, expected):
    assert date_of(top, end) == expected


@pytest.mark.parametrize(
    ("written", "elsewhere", "expected"),
    [
        ("02-04-2026", "Write to Pune 411001, or call +91 202-555-0142.", "2026"),
        ("02-04-2026", "It replaces the notice of 25-03-2024.", "2026-04-02"),
        ("02-04-2026", "It replaces the notice of 03/25/2024.", "2026-02-04"),
        ("02-04-2026", "Earlier notices: 25-03-2024 and 03-25-2023.", "2026"),
        ("02-04-2026", "Write to 1 Main Street, Salem, OR 97301.", "2026-02-04"),
        ("02-04-2026", "Call 1-800-555-0142.", "2026-02-04"),
        ("2/4/26", "", "2026-02-04"),
        ("2.4.2026", "", "2026-04-02"),
        ("04-04-2026", "", "2026-04-04"),
        ("24-04-2026", "", "2026-04-24"),
    ],
)
def test_a_numeric_date_keeps_what_its_text_makes_sure(written, elsewhere, expected):
    """The page speaks of California, which settles only a date with slashes."""
    assert date_of(f"Last updated: {written}", f"<p>{elsewhere}</p>") == expected
