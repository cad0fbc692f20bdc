"""Says which training pages have terms that allow any use. `fast` and the shared models learn only from those."""

from collections.abc import Iterable
from typing import NamedTuple


class Credit(NamedTuple):
    """Whose data a model learnt from, and on what terms."""

    text: str
    for_research: bool = False
    """Its terms allow only research, or do not clearly cover the data. An open model learns nothing from it."""


_OPEN_TERMS = Credit("Open Terms Archive (its contributors; ODC-BY 1.0)")
_TOSBACK = Credit("ToSBack (ToSBack and ToS;DR; GPL-2.0)")
_CORPORA = {
    "history/open-terms-archive/": [_OPEN_TERMS],
    "history/": [_TOSBACK],
    "pages/other-terms/": [_OPEN_TERMS],
    "pages/failed-captures/": [_OPEN_TERMS, _TOSBACK],
    "datasets/apps/": [Credit("PoliCond (MIT)")],
    "web/": [Credit("the DMOZ corpus (Nokhbeh Zaeem and Barber, 2021; research, teaching and scholarship only)", True)],
    "c3pa/": [Credit("C3PA (no licence)", True)],
}
"""By the start of a page's path in the data folder. The first that fits counts."""


def _corpora(origin: str) -> list[Credit]:
    return next((credits for start, credits in _CORPORA.items() if origin.startswith(start)), [])


def is_for_research(origin: str) -> bool:
    """Return whether a page is of a public corpus that may not be used for every purpose. A user's own is not."""
    return any(credit.for_research for credit in _corpora(origin))


def is_open(origin: str) -> bool:
    """Return whether a page of the project's labels, named by its path in the data folder, is free for any purpose."""
    return origin.startswith("written ") or (bool(_corpora(origin)) and not is_for_research(origin))


def with_corpora(labels: Credit, origins: Iterable[str]) -> Credit:
    """Add, to the credit for some labels, that for the public corpora which their pages come from."""
    corpora = sorted({credit for origin in origins for credit in _corpora(origin)})
    if not corpora:
        return labels
    text = f"{labels.text} The pages come from: {', '.join(credit.text for credit in corpora)}."
    return Credit(text, any(credit.for_research for credit in (labels, *corpora)))
