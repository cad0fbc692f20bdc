"""Settings that were pasted from a chat or a web page."""

import pytest

from smallprint import SmallprintError
from smallprint.conf.questions import parse_questions
from smallprint.conf.rule_files import load_rules
from smallprint.conf.settings import Limits, load_settings

READERS = [
    load_rules,
    lambda path: parse_questions(path.read_text(), path),
    lambda path: load_settings(Limits, path, folder="profiles"),
]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```toml\nname = "Ours"\n```\n', "line 1.*Markdown fence"),
        ('name = "Our\xa0rules"\nlaw\xa0= "ours"\n', "line 2.*no-break"),
        ("name = “Ours”\n", "straight quotes"),
        ('name = "Our\xa0rules" and more\n', "(?!.*no-break)line 1"),
    ],
)
def test_the_cause_is_named(tmp_path, read, text, cause):
    (path := tmp_path / "ours.toml").write_text(text)
    with pytest.raises(SmallprintError, match=cause):
        read(path)
