"""The row of `facts`: what a text says beside its disclosures."""

from datetime import date, timedelta
from typing import Any

from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.conf.term import bundled_terms
from smallprint.udfs.clean.audience import is_foreign_address
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import AUDIENCE, CATEGORY, NAME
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
        written = f"written in {readable_languages()[description.language].name}"
        known = {"audience": "non_us", "audience_evidence": written, "is_state_notice": False}
        return dict.fromkeys((*_ONLY_IN_ENGLISH, *Measures._fields)) | dates | known
    segments, names, pointer = description.segments, description.values(NAME), description.pointer()
    offered = term_value(description, bundled_terms()["request_methods"]).stated
    return {
        **dates,
        "request_methods": [method for method in _METHODS if method in offered],
        "categories": description.values(CATEGORY),
        "mentions_ccpa": "ccpa" in names,
        "mentions_opt_out_signal": "opt_out_signal" in names,
        **_audience(description, url),
        "is_state_notice": description.is_state_notice,
        "pointer": None if pointer is None else segments[pointer].text,
        "sells": description.sale[0],
        **measure(segments)._asdict(),
    }


def _audience(description: Description, url: str | None) -> dict[str, str | None]:
    """Return the region that the text shows itself to be for, or else its address does."""
    for stated in description.said(AUDIENCE):
        return {"audience": stated.value, "audience_evidence": description.segments[stated.position].text}
    is_foreign = is_foreign_address(url)
    return {"audience": "non_us" if is_foreign else "unknown", "audience_evidence": url if is_foreign else None}
