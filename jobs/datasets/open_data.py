"""Says which training pages have terms that allow any use. `fast` and the shared models learn only from those."""

_OPEN = ("history/", "datasets/apps/", "pages/other-terms/", "pages/failed-captures/", "written ")
"""Open Terms Archive and ToSBack, PoliCond, those archives' other pages, and the project's fictional passages."""


def is_open(origin: str) -> bool:
    """Return whether a page, named by its path in the data folder, may be used for any purpose."""
    return origin.startswith(_OPEN)
