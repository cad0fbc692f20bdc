"""The row of `facts`: what a text says beside its disclosures."""

from datetime import date, timedelta
from typing import Any

from smallprint.conf.language import ENGLISH
from smallprint.conf.term import bundled_terms
from smallprint.udfs.clean.audience import audience_of
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import CATEGORY, NAME
from smallprint.udfs.statements.terms import term_value
from smallprint.udfs.text.dates import StatedDate
from smallprint.udfs.text.measures import Measures, measure

_YEAR = timedelta(366)
_SPAN = {"day": timedelta(0), "month": timedelta(30), "year": timedelta(365)}
_ONLY_IN_ENGLISH = ("request_methods", "categories", "mentions_ccpa", "mentions_opt_out_signal", "pointer", "sells")
_METHODS = ("toll_free", "phone", "email", "web_form", "mail", "account")


def freshness(updated: StatedDate | None, captured_at: date | None) -> str:
    """Return `current` or `stale`, or `unknown` without both dates or if a stated month or year could be either."""
    if not updated or not captured_at or updated.day - captured_at > _YEAR:
        return "unknown"
    age = captured_at - updated.day
    return "current" if age <= _YEAR else "stale" if age - _SPAN[updated.precision] > _YEAR else "unknown"


def date_facts(updated: StatedDate | None, captured_at: date | None) -> dict[str, Any]:
    return {
        "last_updated": updated and updated.day,
        "precision": updated and updated.precision,
        "age_days": (captured_at - updated.day).days if captured_at and updated else None,
        "freshness": freshness(updated, captured_at),
    }


def fact_row(description: Description, *, url: str | None, captured_at: date | None) -> dict[str, Any]:
    """Return the row. In a language other than English all but the date and the audience is null."""
    dates = date_facts(description.updated, captured_at)
    if description.language != ENGLISH:
        audience = audience_of("", url, description.language)
        known = {"audience": audience.region, "audience_evidence": audience.evidence, "is_state_notice": False}
        return dict.fromkeys((*_ONLY_IN_ENGLISH, *Measures._fields)) | dates | known
    segments, names, pointer = description.segments, description.values(NAME), description.pointer()
    audience = audience_of(" ".join(each.text.lower() for each in segments if each.kind != "dialog"), url)
    offered = term_value(description, bundled_terms()["request_methods"]).stated
    return {
        **dates,
        "request_methods": [method for method in _METHODS if method in offered],
        "categories": description.values(CATEGORY),
        "mentions_ccpa": "ccpa" in names,
        "mentions_opt_out_signal": "opt_out_signal" in names,
        "audience": audience.region,
        "audience_evidence": audience.evidence,
        "is_state_notice": description.is_state_notice,
        "pointer": None if pointer is None else segments[pointer].text,
        "sells": description.sale[0],
        **measure(segments)._asdict(),
    }
