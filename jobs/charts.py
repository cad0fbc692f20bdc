"""Charts, drawn by matplotlib with no display and none of the caller's global state."""

import io

import matplotlib
from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def picture(figure: Figure, kind: str) -> bytes:
    """The same figure always gives the same bytes. In SVG, text stays text."""
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "smallprint"}):
        unsaid = dict.fromkeys(("Date", "Creator", "Format", "Type") if kind == "svg" else ("Software",))
        figure.savefig(file, format=kind, dpi=110, metadata=unsaid)
    return file.getvalue()
