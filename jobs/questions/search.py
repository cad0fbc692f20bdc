"""Search: the passages of a lake that are nearest in meaning to a text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from smallprint.conf.errors import InputError
from smallprint.jobs.questions.index import index_of
from smallprint.jobs.questions.texts import policies, read_texts
from smallprint.lake.lake import Lake
from smallprint.lake.selecting import having, strings
from smallprint.udfs.questions.nearest import Numbers, Query
from smallprint.udfs.questions.passages import passages_of
from smallprint.udfs.questions.vocabulary import Ids

_FURTHER_CANDIDATES = 15
_TEXTS_A_PIECE = 1000


def search(lake: Lake, text: str, count: int) -> list[dict[str, Any]]:
    """Return the `count` passages nearest to a text, the nearest first, with how many documents and sites have each."""
    query = Query(text)
    if not query.is_searchable:
        raise InputError(f"{text!r} has no English word that tells passages apart. Say more of what you look for.")
    documents = policies(lake)
    text_ids: list[str] = []

    def pieces() -> Iterator[tuple[Ids, Numbers]]:
        for rows in index_of(lake, strings(documents["text_id"])):
            for batch in filter(len, rows.to_batches(_TEXTS_A_PIECE)):
                text_ids.extend(batch["text_id"].to_pylist())
                yield _joined(batch["words"])

    templates = query.templates(pieces(), count + _FURTHER_CANDIDATES)
    texts = read_texts(lake, [text_ids[template.text] for template in templates])
    passages = [passages_of(texts[text_ids[each.text]])[each.position] for each in templates]
    scores = query.likeness(templates, passages)
    results = []
    for at in np.argsort(np.negative(scores), kind="stable")[:count]:
        template, passage = templates[at], passages[at]
        alike = having(documents, "text_id", strings(text_ids[each] for each in np.concatenate(template.texts)))
        (quoted,) = having(alike, "text_id", strings([text_ids[template.text]])).slice(0, 1).to_pylist()
        found = {"score": round(scores[at], 3), "text": passage.whole, "heading": passage.heading}
        counts = {"documents": len(alike), "sites": len(strings(alike["site"]))}
        results.append(found | quoted | {"position": template.position} | counts)
    return results


def _joined(words: pa.Array) -> tuple[Ids, Numbers]:
    """Return a column of index entries as one array of word ids, without copying it, and where each entry starts."""
    _, offsets, content = words.buffers()
    starts = np.frombuffer(offsets, np.int32)[words.offset : words.offset + len(words) + 1].astype(np.int64) // 2
    return np.frombuffer(content, "<u2", starts[-1])[starts[0] :], starts[:-1] - starts[0]
