"""Chooses the thresholds of the flows head, on statements that it was not trained on."""

from collections.abc import Sequence

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.flows.labelled import MARKS, PARAMETERS, FlowExample
from smallprint.udfs.annotate.flows.marks import mark_probabilities
from smallprint.udfs.learn.regression import f1_thresholds
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

_LOWEST_GATE = 0.1


def fit_thresholds(
    statements: Sequence[FlowExample], encoder: Encoder, invented_rate: float, data_weight: float
) -> tuple[float, Floats]:
    """Return the lowest threshold for "holds a flow" that invents few enough flows, and one for each mark."""
    without_flow = []
    words: dict[str, list[tuple[float, bool]]] = {parameter: [] for parameter in PARAMETERS}
    heads = ["flows", "sharing"] if data_weight else ["flows"]
    for statement in statements:
        (encoded,) = encoder.encode([[Segment(statement.text, "", "paragraph", 0)]], heads)
        if statement.has_flow is False and statement.weight >= 1:
            without_flow.append(sigmoid(encoded.means("flows")[0, -1]))
        if statement.has_flow:
            sentence = Sentence(statement.text)
            firsts = sentence.first_tokens(encoder.packer.offsets(statement.text))
            probabilities = mark_probabilities(encoded, data_weight)[firsts]
            for parameter in statement.scored:
                marked = [any(a <= start < b for a, b in statement.spans[parameter]) for start, _ in sentence.spans]
                words[parameter] += zip(probabilities[:, MARKS.index(parameter)], marked, strict=True)
    thresholds = np.full(len(MARKS), 0.5, np.float32)
    for parameter, own in words.items():
        if own:
            scores, targets = np.array(own, np.float32).T[:, :, None]
            thresholds[MARKS.index(parameter)] = f1_thresholds(scores, targets, np.ones(len(own)))[0]
    gate = float(np.quantile(without_flow, 1 - invented_rate)) if without_flow else 0.5
    return max(gate, _LOWEST_GATE), thresholds
