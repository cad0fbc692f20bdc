"""Captures of the small fictional policy, tagged by the fast model, and their histories."""

import functools
import json
from datetime import date

from smallprint.conf.history import History
from smallprint.conf.lexicon import load_terms
from smallprint.conf.rule_files import load_laws
from smallprint.models.folder import ModelFolder
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.site import SiteHistory
from smallprint.udfs.judge.findings import fact_row, findings_by_law
from smallprint.udfs.judge.verdicts import Judge
from smallprint.udfs.reader import Reader
from smallprint.udfs.statements.description import Description
from tests.policies import FAIR, TEXT, cleaned

MODEL = ModelFolder.open("fast")
READER = Reader.of(MODEL, "mandates")
ENDING = "\n\nContact\n\nWrite to privacy@marmalade.example with any question about this policy."
WHOLE, WITHOUT = TEXT + ENDING, TEXT.replace(FAIR, "") + ENDING
laws_of = functools.cache(load_laws)


@functools.cache
def described(text):
    page = cleaned(text, "p.md" if "#" in text else "p.txt")
    return page, Description(page.segments, READER.read(page.segments).tags, MODEL.labels)


def capture(day, text, *, path="crawl/shop/{}.txt", laws="c3pa", partial=None, **columns):
    (page, description), day = described(text), date.fromisoformat(day)
    document = {
        **dict.fromkeys(("doc_id", "source", "location", "sha256"), "/" + path.format(day)),
        **{"site": path.split("/")[1], "captured_at": day, "member": "", "url": None, "do_not_sell_link": False},
        **{"columns": json.dumps(columns), "words": page.words, "text_id": page.text_id, "partial": partial},
    }
    findings = findings_by_law(Judge(description, partial), laws_of(laws), status="ok", on=day)
    return Capture.of(document, description, fact_row(description, load_terms(), url=None, captured_at=day), findings)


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
    return [(each.mandate.label, each.kind, each.edit.after.day.month) for each in history(captures).changes]


def leads(captures, laws="c3pa"):
    return {(lead.mandate.law, lead.mandate.label): lead for lead in history(captures, laws).leads()}
