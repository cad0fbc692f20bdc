"""Reads a text in a language other than English into statements, on the labels that its language has examples of."""

from collections.abc import Iterator, Sequence

import numpy as np

from smallprint.conf.label import Label, Labels
from smallprint.conf.language import LANGUAGE_TOPIC, load_languages
from smallprint.udfs.annotate.language_model import REGIONAL, language_model
from smallprint.udfs.annotate.stances import in_context
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, MENTIONS, REFUSES, SILENT, Statement
from smallprint.udfs.text.language_forms import dates_in_language, regions_named
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

_MOST_PASSAGES = 8
_LEAST_PROBABILITY = 0.5
_LEAST_FOR_BEST = 0.3
"""The probability that a label's best passage needs. It is lower, since a false gap is the worse mistake."""
_SURE = 0.7
"""The probability that a refusal needs, or a limit to a region, since either makes a gap."""


def statements_in(language: str, segments: Sequence[Segment], labels: Labels) -> list[Statement]:
    """Return the text's statements. One gives the language, and a label that has none is not assessed."""
    model, passages, leading = language_model(language), in_context(segments), lead_ins(segments)
    stands, noes = model.probabilities(passages)
    stands[[segment.kind == "dialog" for segment in segments]] = 0
    by_topic = dict(zip(model.topics, zip(stands.T, noes.T, strict=True), strict=True))
    statements = [Statement(LANGUAGE_TOPIC, MENTIONS, 1.0, 0, value=language)]
    for label in (labels[topic] for topic in model.topics if topic in labels):
        stand, no = by_topic[label.id]
        for each in list(_date(label, stand, segments, language) if label.is_date else _stances(label, stand, no)):
            at, passage = each.position, passages[each.position]
            if each.stance != SILENT:
                each = each._replace(evidence=(at,) if (lead_in := leading[at]) is None else (lead_in, at))
                if label.is_right and REGIONAL in by_topic and by_topic[REGIONAL][0][at] >= _SURE:
                    each = each._replace(included=regions_named(f"{passage.context} {passage.text}", language))
            elif label.id in load_languages()[language].never_absent:
                continue
            statements.append(each)
    return statements


def _stances(label: Label, stands: Floats, noes: Floats) -> Iterator[Statement]:
    """Yield a statement for each of the likeliest passages on the label, or a `silent` one."""
    ranked = np.argsort(-stands, kind="stable")[:_MOST_PASSAGES].tolist()
    if stands[ranked[0]] < _LEAST_FOR_BEST:
        yield Statement(label.id, SILENT, round(1 - float(stands[ranked[0]]), 4), ranked[0])
    for at in ranked:
        if stands[at] >= (_LEAST_FOR_BEST if at == ranked[0] else _LEAST_PROBABILITY):
            says_no = noes[at] >= _LEAST_PROBABILITY
            no = DENIES if label.denial else REFUSES if noes[at] >= _SURE else MENTIONS
            stance = no if says_no else AFFIRMS
            score = stands[at] * (noes[at] if says_no else 1 - noes[at])
            yield Statement(label.id, stance, round(float(score), 4), at)


def _date(label: Label, stands: Floats, segments: Sequence[Segment], language: str) -> Iterator[Statement]:
    """Yield the latest date in the likeliest passage that holds one, or a `silent` statement."""
    for at in np.argsort(-stands, kind="stable")[:_MOST_PASSAGES].tolist():
        if stands[at] >= _LEAST_PROBABILITY and (dates := dates_in_language(segments[at].text, language)):
            yield Statement(label.id, AFFIRMS, round(float(stands[at]), 4), at, value=max(dates).isoformat())
            return
    yield Statement(label.id, SILENT, round(1 - min(float(stands.max()), 0.5), 4), int(stands.argmax()))
