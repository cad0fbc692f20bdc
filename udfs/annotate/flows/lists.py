"""A list's items take the flow of their lead-in: "We collect:", then "your name"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from smallprint.udfs.annotate.flows.flow import Flow, Phrase
from smallprint.udfs.text.blocks import BULLET, NUMBERING
from smallprint.udfs.text.list_items import OWN_CLAUSE, SHORT_LINE, is_item, is_lead_in
from smallprint.udfs.text.segment import Segment

_TERMS = re.compile(
    r"\b(?:purposes?|reasons?|ways|circumstances|situations|cases|when|if|for|order to)\b(?:\W+\w+){0,4}\W*$"
)
_PARTIES = re.compile(
    r"\b(?:(?P<from>from|sources)|with|to|parties|recipients|entities|partners|providers|companies)"
    r"(?: the following| below| as follows|, including|, such as)?\W*$"
)
_COLUMN_HEADING = re.compile(r"(?:categor(?:y|ies)|types?|purposes?) (?:of|for)\b[^,;]*$", re.I)


def with_lists(
    segments: Sequence[Segment],
    by_position: Mapping[int, list[Flow]],
    sending: set[str],
    roles: Sequence[str | None] = (),
) -> list[Flow]:
    """Return all flows, with lead-ins' flows passed on to their items. `roles` has the parameter each would fill."""
    flows: list[Flow] = []
    lead: list[Flow] = []
    role = None
    for position, segment in enumerate(segments):
        own = by_position.get(position, [])
        if position and segment.block != segments[position - 1].block:
            lead = lead if is_item(segment) else []
            if lead and not (any(flow.verb for flow in own) and OWN_CLAUSE.search(segment.text)):
                sends = lead[-1].verb in sending
                wanted = _open_parameter(segments[lead[0].position].text.lower(), sends)
                # A table that was flattened to lines mixes data, receivers and purposes.
                if roles and sends and wanted != "sender" and len(segment.text) < SHORT_LINE:
                    if _COLUMN_HEADING.match(segment.text):
                        continue
                    role = roles[position] or role
                    wanted = role or wanted
                flows += [_inherited(flow, wanted, position, segment.text, own) for flow in lead]
                continue
        flows += own
        if own and is_lead_in(segments, position):
            role = None
            last = [phrase for phrase in own[-1].phrases if phrase.parameter == "attribute"]
            lead = [flow for flow in own if [p for p in flow.phrases if p.parameter == "attribute"] == last]
    return flows


def _open_parameter(lead_in: str, sends: bool) -> str:
    """Return the parameter that the items under this lead-in fill."""
    if party := _PARTIES.search(lead_in):
        return "sender" if party["from"] else "receiver" if sends else "transmission_principle"
    return "transmission_principle" if _TERMS.search(lead_in) and "such as" not in lead_in[-12:] else "attribute"


def _inherited(lead: Flow, wanted: str, position: int, text: str, own: list[Flow]) -> Flow:
    found = sorted({phrase for flow in own for phrase in flow.phrases})
    marker = BULLET.match(text) or NUMBERING.match(text)
    start, end = marker.end() if marker else 0, len(re.sub(r"(?:[,;.]|[,;] (?:and|or))$", "", text))
    filled = [phrase for phrase in found if phrase.parameter == wanted == "attribute"]
    filled = filled or ([Phrase(wanted, position, start, end)] if start < end else [])
    extra = [p for p in found if wanted == "attribute" and p.parameter in ("subject", "transmission_principle")]
    inherited = [phrase for phrase in lead.phrases if phrase.parameter != wanted]
    return replace(lead, position=position, phrases=[*inherited, *filled, *extra], tangled=False)
