"""A name that holds escape codes does not steer the terminal."""

import pytest

from tests.policies import TEXT, run

CODE = "\x1b]0;title\x07\x9b2J"


@pytest.mark.parametrize("page", ["page.html", f"{CODE}/page.html"], ids=["layout", "error"])
def test_escape_codes_in_a_name_are_not_printed(tmp_path, page):
    site = tmp_path / "in" / f"shop{CODE}"
    site.mkdir(parents=True)
    (site / "2024-06-01.txt").write_text(TEXT)
    done = run("check", "in", "--model", "fast", "--tasks", "mandates", "--html", page, cwd=tmp_path)
    assert "?]0;title??2J" in done.stderr
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)
