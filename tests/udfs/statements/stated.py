"""Descriptions made of statements that are written out, so that no model's reading is tested."""

from smallprint.conf.label import bundled_labels
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.text.segment import Segment


def stated(*statements, labels=None, length=12):
    """A text that is silent on every label that the statements leave out."""
    labels = labels or bundled_labels()
    spoken = {each.topic for each in statements}
    silent = [Statement(label, "silent", 0.9, 0) for label in labels if label not in spoken]
    segments = [Segment(f"Passage {at}.", "", "paragraph", at) for at in range(length)]
    return Description(segments, [*statements, *silent], labels)
