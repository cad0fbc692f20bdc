"""Statements of a text's particulars, read by their form: addresses, telephone numbers, periods and its own name.

Any passage may give one. A term keeps those that lie in a passage on its topic.
"""

import re
from collections.abc import Iterator, Sequence

from smallprint.udfs.statements.statement import MENTIONS, Statement
from smallprint.udfs.statements.values import Period, periods
from smallprint.udfs.text.patterns import Searchable, judged_lines
from smallprint.udfs.text.segment import Segment

ADDRESS, PERIOD, LEGAL_NAME = "address", "period", "legal_name"
_EMAIL = r"\b[A-Za-z0-9][A-Za-z0-9._%+-]{0,63}@(?:[A-Za-z0-9-]{1,63}\.){1,4}(?:[a-z]{2,12}|[A-Z]{2,12})"
_PHONE = (
    r"(?:\+?\b1[-. ]{0,2})?(?:\(\d{3}\) ?-?|\b\d{3}[-. ])\d{3}[-. ]\d{4}\b|\b1?-?8\d\d-[A-Z0-9-]{7,12}\b"
    r"|\+\d{1,3}(?:[-. ()]{0,3}\d){7,11}|\b0\d{2,4}(?: ?\d){6,8}\b"
)
_ADDRESS = f"{_EMAIL}|{_PHONE}"
_HAS_PERIOD = r"(?i)(?:\d|[a-z)][- ])(?:hour|day|week|fortnight|month|year)s?\b"
_COMPANY_FORM = (
    r"(?:Inc|INC|LLC|L\.L\.C|LLP|L\.?P|Ltd|LTD|Limited|LIMITED|Corp|Corporation|CORPORATION|Incorporated|Company|PLC|plc"
    r"|PBC|GmbH|AG|AB|Oy|ApS|SE|S\.?A\.?S|SARL|S\.A|S\.L|S\.r\.l|S\.p\.A|B\.?V|N\.V|N\.A|OÜ|UAB)\b"
)
_NAME_WORD = r"(?:[A-Z\d]|[a-z]{1,3}[A-Z])[\w&'’!-]{0,30}(?:\.[a-z]{2,3})?"
_COMPANY = re.compile(
    rf"\b(?P<name>{_NAME_WORD}(?: (?:& |of )?{_NAME_WORD}){{0,4}}?)"
    rf"(?:,? (?:Co|Pte|Pty|PTE)\b\.?)?(?:,? {_COMPANY_FORM})+"
)
_NOT_A_NAME = re.compile(
    r"(?i)(?:\W*\b(?:the|this|our|your|a|an|at|by|for|to|if|when|about|contact|welcome|copyright|attn|privacy|policy"
    r"|notice|statement|of|\d{4})\b)+\W*"
)
_CALLS_ITSELF = re.compile(r"(?i)^.{0,140}?(?:[\"“'‘(](?:we|us|our)\b)")
_ABBREVIATED = ("Inc", "INC", "Ltd", "LTD", "Corp", *(f".{letter}" for letter in "ACLPSVl"))
_IS_CONTROLLER = re.compile("[Cc]ontroller")
_OPENING, _CLOSING, _MOST_COMPANIES, _LEAST_WEIGHT = 12, 15, 50, 2.2
_DATA = re.compile(
    r"\b(?:[a-z][\w-]{1,24} ){0,3}?(?:data|information|logs?|log files|records?|recordings?|history|details|content"
    r"|address(?:es)?|accounts?|messages|e-?mails|communications|correspondence|invoices|documents|backups?|cookies?"
    r"|identifiers|footage|images|photos|videos|files|applications?|profiles?|comments|queries|requests)\b"
    r"(?: (?:data|information|logs?|records?|history|details))?"
)
_FUNCTION_WORDS = re.compile(
    r".*\b(?:the|an?|your|our|their|its|this|that|these|those|such|any|all|some|certain|of|for|to|in|on|with|and|or|as"
    r"|we|you|is|are|be|will|may|keeps?|retains?|stores?|holds?|deletes?|removes?|anonymi[sz]es?|from|by|if|when|use|both"
    r"|following) "
)
_ROW_HEAD_WORDS = 5


def particulars(segments: Sequence[Segment]) -> Iterator[Statement]:
    """Yield a statement for each address and each period that the text gives, and one for its business's name."""
    texts = judged_lines(segments)
    lines = Searchable(texts)
    for at in lines.matching(_ADDRESS):
        for address in dict.fromkeys(re.findall(_ADDRESS, texts[at])):
            yield Statement(ADDRESS, MENTIONS, 1.0, at, value=address.lower() if "@" in address else address)
    for at in lines.matching(_HAS_PERIOD):
        for value in dict.fromkeys(_periods_with_data(segments[at])):
            yield Statement(PERIOD, MENTIONS, 1.0, at, value=value)
    if name := _legal_name(texts, lines.matching(_COMPANY_FORM)):
        yield name


def _periods_with_data(segment: Segment) -> Iterator[str]:
    """Yield each period after the data that it is for, as in "server logs: 90 days"."""
    found, data = list(periods(segment.text)), None
    for before, period in zip([None, *found], found, strict=False):
        data = _data_for(segment, period, before.end if before else 0) or data
        yield f"{data}: {period}" if data else str(period)


def _data_for(segment: Segment, period: Period, start: int) -> str | None:
    """Return the first kind of data that is named from `start` up to the period, or else after it, or in its row."""
    text = segment.text.lower()
    named = _DATA.search(text, start, period.start)
    if not named and not start:
        head = segment.context.rpartition(" > ")[0].rpartition(" > ")[2] if segment.kind == "cell" else ""
        if 0 < len(head.split()) <= _ROW_HEAD_WORDS:
            return head.lower()
        named = _DATA.search(text, period.end)
    return _FUNCTION_WORDS.sub("", named[0]) if named else None


def _legal_name(texts: Sequence[str], positions: Sequence[int]) -> Statement | None:
    """Return the company that the text speaks for: one that it calls "we", opens or signs with, and names often."""
    best, uses, whole = (0.0, 0, ""), dict[str, float](), " ".join(texts)
    for at in positions:
        for found in _COMPANY.finditer(texts[at]):
            lead = _NOT_A_NAME.match(found["name"])
            start = found.start() + (lead.end() if lead else 0)
            if not re.search("[A-Za-z]", texts[at][start : found.end("name")]):
                continue
            name = texts[at][start : found.end()]
            if name.endswith(_ABBREVIATED) and texts[at].startswith(".", found.end()):
                name += "."
            is_own = _CALLS_ITSELF.match(texts[at][found.end() :])
            weight = 3 * bool(is_own) + 2 * (at < _OPENING) + (at >= len(texts) - _CLOSING)
            weight += bool(_IS_CONTROLLER.search(texts[at]))
            if weight and name not in uses and len(uses) < _MOST_COMPANIES:
                uses[name] = min(whole.count(name.split()[0].rstrip(",")), 10) / 5
            if weight and name in uses:
                best = max(best, (weight + uses[name], -at, name))
    score, position = round(best[0] / (best[0] + 1), 4), -best[1]
    return Statement(LEGAL_NAME, MENTIONS, score, position, value=best[2]) if best[0] >= _LEAST_WEIGHT else None
