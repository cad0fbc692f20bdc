"""Captures of the small fictional policy and their histories. What each sentence says is stated here, not read."""

import functools
import json
from datetime import date

from smallprint.conf.history import History
from smallprint.conf.label import bundled_labels
from smallprint.conf.rule_files import load_laws
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.site import SiteHistory
from smallprint.udfs.judge.concerns import concerns_of
from smallprint.udfs.judge.facts import fact_row
from smallprint.udfs.judge.findings import findings_by_law
from smallprint.udfs.judge.verdicts import Judge
from smallprint.udfs.leads.site import SiteLeads
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.forms import statements_by_form
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, SILENT, Statement
from tests.policies import COLLECT, CORRECT, DELETE, DISCLOSE, FAIR, TEXT, cleaned

ENDING = "\n\nContact\n\nWrite to privacy@marmalade.example with any question about this policy."
WHOLE, WITHOUT = TEXT + ENDING, TEXT.replace(FAIR, "") + ENDING
laws_of = functools.cache(load_laws)
_SAYS = {}
_SCOPES = {"California": ["us-ca"], "Europe": ["europe"]}
"""A passage is for a region if its heading has the name."""


def says(sentence, *topics, stance=AFFIRMS, score=0.99, **more):
    """State what a sentence says wherever it stands, and return the sentence."""
    _SAYS.setdefault(sentence, {}).update({topic: Statement(topic, stance, score, 0, **more) for topic in topics})
    return sentence


says(COLLECT[: COLLECT.index(" We use")], "L4")
says(DISCLOSE, "L3")
says(DELETE, "L5")
says(CORRECT, "L6")
says(FAIR, "L11")
DENIAL = says("We do not sell your personal information.", "sells", stance=DENIES)
ADMISSION = says("We sell identifiers and internet activity to advertising partners.", "sells", "L2")


def adding(*sentences, to=WHOLE):
    """Return the policy with more sentences, in a section that is for everyone."""
    return to.replace(DISCLOSE, "\n\n".join([DISCLOSE, *sentences]))


def described(text, unread=()):
    """Return the cleaned page and its description, in which the sentences `unread` say nothing."""
    page, labels = _cleaned(text), bundled_labels()
    (found,) = statements_by_form([page.segments], [label.id for label in labels.values() if label.is_date])
    for at, segment in enumerate(page.segments):
        scope = next((regions for name, regions in _SCOPES.items() if name in segment.context), ())
        stated = () if segment.text in unread else _SAYS.get(segment.text, {}).values()
        found += [each._replace(position=at, evidence=[at], included=each.included or scope) for each in stated]
    found += [Statement(label, SILENT, 0.99, 0) for label in labels.keys() - {each.topic for each in found}]
    return page, Description(page.segments, found, labels)


@functools.cache
def _cleaned(text):
    return cleaned(text, "p.md" if "#" in text else "p.txt")


def capture(day, text, *, path="crawl/shop/{}.txt", laws="c3pa", partial=None, unread=(), **columns):
    (page, description), day = described(text, unread), date.fromisoformat(day)
    document = {
        **dict.fromkeys(("doc_id", "source", "location", "sha256"), "/" + path.format(day)),
        **{"site": path.split("/")[1], "captured_at": day, "member": "", "url": None, "do_not_sell_link": False},
        **{"columns": json.dumps(columns), "words": page.words, "text_id": page.text_id, "partial": partial},
    }
    findings = findings_by_law(Judge(description, partial), laws_of(laws), status="ok", on=day)
    concerns = concerns_of(description, laws_of(laws), day, is_partial=bool(partial))
    return Capture.of(document, description, fact_row(description, url=None, captured_at=day), findings, concerns)


def monthly(*texts, **options):
    return [capture(f"2024-{month:02}-15", text, **options) for month, text in enumerate(texts, 4)]


def committed(day, text, page="Privacy Policy", message="Record new changes", hour=12):
    path = f"repo/Shop/{page}.md@{day.replace('-', '')}{hour:032}"
    return capture(day, text, path=path, commit_message=message, committed_at=f"{day}T{hour:02}:00:00+00:00")


def mandates(laws="c3pa"):
    return Mandates(laws_of(laws))


def history(captures, laws="c3pa", **settings):
    return SiteHistory("shop", captures, mandates(laws), History(**settings))


def changes(captures):
    return [
        (each.subject, each.kind, each.after.day.month) for each in history(captures).changes if each.subject != "date"
    ]


def leads(captures, laws="c3pa", **settings):
    return {(lead.law, lead.subject): lead for lead in SiteLeads(history(captures, laws), History(**settings))}


def left_out(captures, laws="c3pa", area="us", **settings):
    return SiteLeads(history(captures, laws), History(**settings)).left_out(area)


def rows(captures, laws="c3pa"):
    """Return the rows of `changes`. The policy keeps its date through most edits, which is left out here."""
    return [change.row() for change in history(captures, laws).changes if change.subject != "date"]
