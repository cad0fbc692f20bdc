"""Reads a Label Studio export of policies with marked passages."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels
from smallprint.conf.settings import Limits
from smallprint.jobs.datasets.c3pa import LABELS
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract.formats import read_page
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.labelled import LabelledPolicy, Spans
from smallprint.udfs.text.segment import segment, text_id


def read_export(path: Path, labels: Labels) -> list[LabelledText]:
    """Read an export, with every fifth policy as dev. A label that it never uses is unknown, not absent."""
    policies = marked_policies(path, labels)
    used = {label for policy in policies for spans in policy.annotators.values() for label in spans}
    dev = set(sorted({policy.group for policy in policies})[::5])
    return [
        LabelledText(
            name=policy.name,
            source=path.stem,
            labelled_by=path.name,
            split="dev" if policy.group in dev else "train",
            group=policy.group,
            segments=policy.segments,
            judgements=[each for each in policy.judgements(with_verdicts=True) if each.label in used],
        )
        for policy in policies
    ]


def marked_policies(path: Path, labels: Labels) -> list[LabelledPolicy]:
    names = LABELS | {name: label.id for label in labels.values() for name in (label.title, label.id)}
    ids: dict[str, str | None] = {name.lower(): label for name, label in names.items()} | {"others": None}
    try:
        tasks = json.loads(decode(path.read_bytes()))
        return [policy for task in tasks if (policy := _task(task, ids))]
    except (ValueError, KeyError, TypeError, AttributeError, Refusal) as error:
        raise InputError(f"{path} is not a Label Studio export in its full JSON format: {error!r}") from None


def _task(task: dict[str, Any], ids: dict[str, str | None]) -> LabelledPolicy | None:
    body = max((value for value in task["data"].values() if isinstance(value, str)), key=len)
    name = f"task {task.get('id')}"
    annotators: dict[str, Spans] = {}
    for number, annotation in enumerate(task["annotations"]):
        if annotation.get("was_cancelled"):
            continue
        spans: Spans = defaultdict(list)
        for value in (result.get("value", {}) for result in annotation["result"]):
            for label in value.get("labels") or value.get("hypertextlabels") or value.get("htmllabels") or ():
                if label.strip().lower() not in ids:
                    raise InputError(f"The label {label!r} in {name} is not defined. Correct it, or give --labels.")
                if known := ids[label.strip().lower()]:
                    if "text" not in value and "startOffset" in value:
                        raise InputError(f'A span in {name} has no text. Label with saveTextResult="yes".')
                    spans[known].append((value.get("text") or body[value["start"] : value["end"]]).replace("\\n", "\n"))
        annotators[str(number)] = dict(spans)
    if not annotators:
        return None
    segments = segment(read_page(body.encode(), name="", charset=None, limits=Limits())[1].blocks)
    policy = LabelledPolicy(
        name, text_id(segments), segments, annotators, list(dict.fromkeys(filter(None, ids.values())))
    )
    if not segments or policy.share_found < 0.6:
        raise InputError(f"The spans of {name} are not in its data. The export must hold the text, not a link to it.")
    return policy
