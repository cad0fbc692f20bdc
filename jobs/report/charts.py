"""Charts, drawn by matplotlib with no display and none of the caller's global state."""

import io
import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> "Figure":
    """Return an empty figure of this size in inches."""
    # On import it tells of its font cache, and of a home that it cannot write to.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    """Return a figure as a file of the format `kind`.

    The same figure gives the same bytes, and SVG keeps text as text.
    """
    import matplotlib

    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "smallprint"}):
        unsaid = dict.fromkeys(("Date", "Creator", "Format", "Type") if kind == "svg" else ("Software",))
        figure.savefig(file, format=kind, dpi=110, metadata=unsaid)
    return file.getvalue()
