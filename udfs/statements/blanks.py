"""Finds the blanks of a template that nobody filled in, such as [COMPANY NAME]."""

import re
from collections.abc import Iterator, Sequence

from smallprint.udfs.statements.statement import AFFIRMS, BLANK, Statement
from smallprint.udfs.text.patterns import Searchable, judged_lines
from smallprint.udfs.text.segment import Segment

_MAY_HAVE_BLANK = r"[\[{<]|___|(?i:insert |xx|tbd)"
_OWNER = r"(?:company|business|organi[sz]ation|entity|store|shop|(?:web ?)?site|app|client|legal|contact|dpo)"
_FIELD = r"(?:name|(?:e-?mail |mailing |postal )?address|e-?mail|(?:tele)?phone(?: number)?|url|number|details)"
# What a bracket holds, in lower case. A bare "[email]", "[link]" or "[name]" is mostly a mask, a link or a quotation.
_TEMPLATE_WORDS = re.compile(
    r"(?:please )?(?:insert|enter|specify|fill in|describe|add an?|add your) \w.*"
    rf"|(?:(?:your|our) (?:\w+ )?)?{_OWNER}(?:['’]s)? ?{_FIELD}(?: here)?|{_FIELD} of (?:the |your )?{_OWNER}.*"
    r"|(?:your )?company|(?:(?:effective|current|revision) )?date|(?:retention |time )?period"
    r"|(?:(?:e-?mail|mailing|postal|physical|street) )?address|(?:toll.free|phone|telephone) number"
    r"|(?:url )?link to .*(?:policy|terms).*|.* hyperlink|x+ (?:days|months|years)|xx+|tbd|_+|●"
)
# A bracket before a link's target or a colon is a label. One that touches an @ or a domain shows how a name is built.
_BRACKETED = re.compile(r"(?<![@.])(?:\[([^\[\]]{1,120})\]|\{([^{}]{1,60})\}|<([^<>=/]{1,60})>)(?![(:@]|\.[a-z])")
_UNBRACKETED = re.compile(
    r"(?i:\(insert (?!and |or )[^()]{1,80}\))|\bINSERT (?!AND |OR |INTO |ANY )[A-Z]{3,} (?:[A-Z]+ ){0,3}HERE\b"
    r"|\b(?:for|within|after|of|than) (?:XX+|xx+) (?:days|months|years)\b"
    r"|(?i:(?:address|e-?mail|phone|us at): ?(?:x{3,}|tbd)\.?$)"
    r"|\b(?:at|by|to|is|of|than|for|on|via|least|within):?\s?_{3,}(?![a-z_])"
)
_IS_FOR_THE_READER = re.compile(r"\bI\b|\b[Mm]y\b|(?i:signature|\bsum of\b|subject line|e\.g\.,? [\"“]|such as [\"“])")
_ROW = re.compile(r"_{3,15}")
"""A passage that is one blank. A longer row is a rule across the page."""


def blanks(segments: Sequence[Segment]) -> Iterator[Statement]:
    """Yield a statement for each passage with an unfilled blank. A blank that the reader is to fill is none."""
    texts = judged_lines(segments)
    for at in Searchable(texts).matching(_MAY_HAVE_BLANK):
        passage = f"{texts[at - 1]} {texts[at]}" if at and _ROW.fullmatch(texts[at]) else texts[at]
        words = ("".join(found).strip().lower() for found in _BRACKETED.findall(passage))
        is_template = any(_TEMPLATE_WORDS.fullmatch(re.sub(r"(?<=[a-z])_", " ", each)) for each in words)
        if (is_template or _UNBRACKETED.search(passage)) and not _IS_FOR_THE_READER.search(passage):
            yield Statement(BLANK, AFFIRMS, 1.0, at)
