"""Words a digest as Markdown. All that comes from a policy, a file's name or a rulebook is escaped."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from smallprint.conf.printable import printable

Row = dict[str, Any]
_MOST_SITES, _MOST_OF_A_SITE, _LONGEST_QUOTE = 50, 5, 600
_OF_CHANGES = ("removal", "withdrawn_promise", "worsened_term")
"""The kinds of lead whose passage is the earlier text, and then the later one if that says anything."""
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
"""What could start emphasis, a link, an image, HTML, a formula or a mention, in the middle of a line."""


def as_markdown(digest: Row) -> str:
    scope = f"were captured on or after {digest['since']}" if digest["since"] else "came with the last scan"
    doubted = digest["worse_in_doubt"]
    blocks = [
        f"# What is new since {digest['since'] or 'the scan before'}",
        f"Documents that {scope}: {digest['documents']:,}. A lead is a reason to read a policy, and no violation.",
        *_section("Changes for the worse", digest["worse"], _change),
        *[f"Left out as in doubt: {_count(doubted, 'change')}. The table `changes` says why."] * bool(doubted),
        *_section("New leads", digest["leads"], _lead),
        *_section("Sites whose captures began to fail", digest["broken"], _failure),
    ]
    return "\n\n".join(blocks) + "\n"


def _section(title: str, rows: Sequence[Row], words: Callable[[Row], Iterator[str]]) -> Iterator[str]:
    by_site = defaultdict(list)
    for row in rows:
        by_site[row["site"]].append(row)
    yield f"## {title}"
    yield f"{len(rows):,} at {_count(len(by_site), 'site')}." if rows else "None."
    shown = list(by_site.items())[:_MOST_SITES]
    for site, of_site in shown:
        yield f"### {_text(site)}" + (f" (rank {of_site[0]['rank']})" if "rank" in of_site[0] else "")
        yield "\n".join("- " + "\n  - ".join(words(row)) for row in of_site[:_MOST_OF_A_SITE])
    if more := len(rows) - sum(len(of_site[:_MOST_OF_A_SITE]) for _, of_site in shown):
        yield f"Not shown: {more:,} more. The digest as JSON has them all."


def _change(change: Row) -> Iterator[str]:
    yield f"Between {change['before']} and {change['after']}: **{_text(change['summary'])}**"
    for side, name in (("Before", "before_text"), ("After", "after_text")):
        yield f"{side}: {_quote(change[name]) if change[name] else 'nothing on it'}"


def _lead(lead: Row) -> Iterator[str]:
    yield f"**{_text(lead['summary'])}**"
    if lead["passage"]:
        sides = lead["passage"].split(" → ", 1) if lead["kind"] in _OF_CHANGES else None
        quoted = zip(("Before", "After"), sides, strict=False) if sides else [("The policy", lead["passage"])]
        yield from (f"{name}: {_quote(passage)}" for name, passage in quoted)
    if lead["requires"]:
        yield f"The law asks: {_text(lead['requires'])} ({_text(lead['citation'])})"
    if lead["charged"]:
        yield f"Regulators have charged this: {_text(lead['charged'])}"
    if lead["unfair_if"]:
        yield f"No concern if {_text(lead['unfair_if'])}"
    when = f"Captured on {lead['captured_at']}, {_count(lead['age_days'] or 0, 'day')} ago"
    yield when if lead["captured_at"] else "The capture is undated"


def _failure(site: Row) -> Iterator[str]:
    yield f"Failing since {site['captured_at'] or 'an undated capture'}. The latest is {_text(site['detail'])}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _quote(passage: str) -> str:
    return f"“{_text(passage[:_LONGEST_QUOTE])}{'…' * (len(passage) > _LONGEST_QUOTE)}”"


def _text(text: str) -> str:
    """Return text as one line that Markdown shows letter for letter."""
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
