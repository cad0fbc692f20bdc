"""Fits the weights `made` and `gone` of `conf/lexicons/history.toml`, and prints their cross-validated accuracy.

Usage: python benchmarks/fit_losses.py DATA   (DATA holds history)

Each row of `labels/samples/losses.csv` is a label that `fast` found in one capture and not in a later one. It is
model-labelled as `lost`, `reworded` or `never_made`, from the earlier passages and the later text's nearest ones.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from smallprint.api.arguments import Options
from smallprint.jobs.check.job import described
from smallprint.jobs.datasets.our_labels import listed
from smallprint.jobs.diff.job import as_capture
from smallprint.lake.sources import find_sources
from smallprint.udfs.history.chances import NO_TOPIC, gone_cues, made_cues
from smallprint.udfs.history.evidence import FIRM, WORTH_A_LOOK, is_held
from smallprint.udfs.history.topics import may_make


def cases(data: Path):
    """The site, the answer and both sets of cues, for each row that the rule would be asked about."""
    sample = listed("samples/losses.csv")
    paths = sorted({data / row["site"] / row[side] for row in sample for side in ("before", "after")})
    options = Options(model="fast", tasks="mandates")
    laws = options.laws()
    documents = described(find_sources(paths), options.reading(), options.work(), threads=1)
    captures = {
        Path(each.row["location"]): as_capture(each.row, each.description, laws)
        for each in documents
        if each.description
    }
    for row in sample:
        old, new = (captures.get(data / row["site"] / row[side]) for side in ("before", "after"))
        label = row["label"]
        if not (old and new and old.disclosures[label].evidence) or new.disclosures[label].evidence:
            continue
        if not is_held(label, old, new, may_make(new, label)):
            yield row["site"], row["model_label"], made_cues(old, label), gone_cues(old, label, new)


def fitted(made, gone, answers) -> tuple[LogisticRegression, LogisticRegression]:
    was_made = answers != "never_made"
    return (
        LogisticRegression(C=3).fit(made, was_made),
        LogisticRegression(C=3).fit(gone[was_made], answers[was_made] == "lost"),
    )


def report(name: str, chances, is_lost) -> None:
    firm, reported = chances >= FIRM, chances >= WORTH_A_LOOK
    print(
        f"{name}: AUC {roc_auc_score(is_lost, chances):.2f}. Lost are {is_lost[firm].sum()} of {firm.sum()} firm, "
        f"{is_lost[reported & ~firm].sum()} of {(reported & ~firm).sum()} in doubt, "
        f"and {is_lost[~reported].sum()} of {(~reported).sum()} not reported."
    )


def main(data: str) -> None:
    sites, answers, *cues = zip(*cases(Path(data).resolve()), strict=True)
    answers = np.array(answers)
    made, gone = (np.array([list(each.values()) for each in rows], float) for rows in cues)
    no_topic = made.copy()
    no_topic[:, list(cues[0][0]).index("on_topic")] = NO_TOPIC
    chances = {"As bundled": np.zeros(len(answers)), "As if no label had a topic": np.zeros(len(answers))}
    for train, test in GroupKFold(10).split(made, groups=sites):
        of_made, of_gone = fitted(made[train], gone[train], answers[train])
        for each, values in zip(chances.values(), (made, no_topic), strict=True):
            each[test] = of_made.predict_proba(values[test])[:, 1] * of_gone.predict_proba(gone[test])[:, 1]
    for name, each in chances.items():
        report(name, each, answers == "lost")
    for table, model, rows in zip(("made", "gone"), fitted(made, gone, answers), cues, strict=True):
        print(f"\n[{table}]\nbias = {model.intercept_[0]:.2f}")
        for name, weight in zip(rows[0], model.coef_[0], strict=True):
            print(f"{name} = {weight:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
