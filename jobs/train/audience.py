"""Fits the weights of the cues which show that a policy is written for readers outside the United States."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from smallprint.conf.settings import Reading
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.our_labels import listed
from smallprint.jobs.runtime.progress import say
from smallprint.udfs.clean.audience import cue_values
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.clean.records.record import Record


def train_audience(data: Path) -> list[dict[str, Any]]:
    """Fit the weights on `labels/samples/audience.csv`, and print their accuracy, cross-validated by site."""
    require_datasets(["history"], data)
    sample = listed("samples/audience.csv")
    cues = [cue_values(_text_of(data / row["path"])) for row in sample]
    values = np.array([list(each.values()) for each in cues])
    is_foreign = [row["model_label"] == "non_us" for row in sample]
    sites, model = [Path(row["path"]).parent.name for row in sample], LogisticRegression()
    predicted = cross_val_predict(model, values, is_foreign, groups=sites, cv=GroupKFold(10))
    precision, recall = precision_score(is_foreign, predicted), recall_score(is_foreign, predicted)
    say(f"train: {len(sample)} captures, precision {precision:.2f}, recall {recall:.2f}")
    model.fit(values, is_foreign)
    return [dict(zip(["bias", *cues[0]], np.append(model.intercept_, model.coef_).round(2), strict=True))]


def _text_of(path: Path) -> str:
    segments = clean_record(Record(path.read_bytes(), name=path.name), Reading(assume_policy=True)).segments
    return " ".join(segment.text for segment in segments if segment.kind != "dialog").lower()
