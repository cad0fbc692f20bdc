"""What each version of a policy says besides its verdicts: labels that no law asks for, terms, sharing and names.

A lake has millions of such answers, so each distinct one is numbered, and a version holds a list of numbers.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smallprint.conf.term import SILENT, Term
from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.files import read_row_groups
from smallprint.lake.schemas import ANNOTATED, DISCLOSURES, SHARING, TERMS, THIRD_PARTIES, Table
from smallprint.lake.selecting import having, strings

LABEL, TERM, SHARES_WITH, THIRD_PARTY = "label", "term", "shares_with", "third_party"
ANY = "any"
"""The answer where the name says all: a company, or a kind of receiver of whatever data."""
_TYPES = {"number": pa.int32(), "flag": pa.bool_()}
Numbers = NDArray[np.integer]


class Answer(NamedTuple):
    """Such as `("term", "gpc", "honours")`. One with no `answer` says only that the text was read for it."""

    topic: str
    name: str = ""
    answer: str = ""

    @property
    def when_read(self) -> "Answer":
        """The answer of every text that was read for this one. Some languages are read for only some terms."""
        return Answer(self.topic, self.name if self.topic == TERM else "")


class Answers:
    """`keys` are the distinct answers, and `lists` has for each version the places in `keys` of its own."""

    def __init__(self, edits: Edits, text_ids: pa.ListArray, labels: Collection[str], terms: Collection[Term]) -> None:
        """`text_ids` has each version's texts, the main policy first. `labels` are those to read from `disclosures`."""
        texts, numbers = strings(text_ids.flatten()), dict[Answer, int]()
        pairs: list[Numbers] = [np.empty(0, np.int64)]
        for topic, rows in _rows(edits, labels):
            pairs.append(_numbered(topic, having(rows, "text_id", texts), texts, numbers))
        self.keys, self.terms = list(numbers), terms
        of_texts = _as_lists(np.concatenate(pairs), len(texts)).take(pc.index_in(text_ids.flatten(), texts))
        versions = text_ids.value_parent_indices().to_numpy()[of_texts.value_parent_indices()]
        keys = of_texts.flatten().to_numpy()
        kept = self._settled(versions, keys)
        self.lists = _as_lists(versions[kept] << 32 | keys[kept], len(text_ids))

    def _settled(self, versions: Numbers, keys: Numbers) -> NDArray[np.bool_]:
        """Flag the answers to keep. A term of one value takes it from the first of a version's texts to state one."""
        terms = [term for term in self.terms if term.type != "set"]
        places = {(TERM, term.id): place for place, term in enumerate(terms)}
        term_of = np.array([places.get(key[:2], -1) if key.answer else -1 for key in self.keys], int)[keys]
        is_unstated = np.array([key.answer in (SILENT, "false") for key in self.keys], bool)[keys]
        rivals = np.flatnonzero(term_of >= 0)
        rivals = rivals[np.argsort(is_unstated[rivals], kind="stable")]
        kept = term_of < 0
        kept[rivals[np.unique(versions[rivals] * len(terms) + term_of[rivals], return_index=True)[1]]] = True
        return kept

    def label(self, label: str) -> pa.Array:
        """Return whether each version makes or denies a disclosure, or null if it was not read for it."""
        made, lacking = (self._has(Answer(LABEL, label, each)) for each in ("yes", "no"))
        return pc.if_else(pc.or_(made, lacking), made, None)

    def term(self, term: Term) -> pa.Array:
        """Return each version's value of a term, in the term's own type."""
        values = self._listed(TERM, term.id, None, "answer")
        if term.type == "set":
            return pc.if_else(self._has(Answer(TERM, term.id)), values, None)
        first = pa.array(values.offsets.to_numpy()[:-1], mask=pc.list_value_length(values).to_numpy() == 0)
        return values.flatten().take(first).cast(_TYPES.get(term.type, pa.string()))

    def names(self, topic: str) -> pa.Array:
        """Return the kinds of receiver, or the companies, that each version has. Null if it was not read for them."""
        return pc.if_else(self._has(Answer(topic)), self._listed(topic, None, ANY, "name"), None)

    def _has(self, answer: Answer) -> pa.Array:
        return pc.greater(pc.list_value_length(self._listed(*answer, "topic")), 0)

    def _listed(self, topic: str, name: str | None, answer: str | None, part: str) -> pa.ListArray:
        """Return, for each version, one part of its answers that match, in order. None matches any that is given."""
        matching = [
            (getattr(key, part), number)
            for number, key in enumerate(self.keys)
            if key.topic == topic
            and name in (None, key.name)
            and (key.answer if answer is None else key.answer == answer)
        ]
        ranks = np.full(len(self.keys), -1, np.int32)
        ranks[[number for _, number in sorted(matching)]] = np.arange(len(matching))
        found = ranks[self.lists.flatten().to_numpy()]
        places = np.flatnonzero(found >= 0)
        versions = np.searchsorted(self.lists.offsets.to_numpy(), places, side="right") - 1
        lists = _as_lists(versions << 32 | found[places], len(self.lists))
        words = pa.array([word for word, _ in sorted(matching)], pa.string())
        return pa.ListArray.from_arrays(lists.offsets, words.take(lists.flatten()))


def _rows(edits: Edits, labels: Collection[str]) -> Iterator[tuple[str, pa.Table]]:
    """Yield each topic with pieces of its answers, in the columns `text_id`, `name` and `answer`."""
    lake = edits.lake

    def read(table: Table, *columns: str) -> Iterator[pa.Table]:
        files = edits.files(table.name) if table == TERMS else lake.files(table)  # These are not yet committed.
        return read_row_groups(lake.storage, files, ["text_id", *columns])

    def answers(rows: pa.Table, name: pa.ChunkedArray | str, answer: pa.ChunkedArray | str) -> pa.Table:
        name, answer = (pa.repeat(each, len(rows)) if isinstance(each, str) else each for each in (name, answer))
        return pa.table({"text_id": rows["text_id"], "name": name, "answer": answer}).drop_null()

    for rows in read(DISCLOSURES, "label", "evidence"):
        rows = having(rows, "label", strings(labels))
        is_made = pc.greater(pc.list_value_length(rows["evidence"]), 0)
        yield LABEL, answers(rows, rows["label"], pc.if_else(is_made, "yes", "no"))
    for rows in read(TERMS, "term", "value"):
        yield from ((TERM, answers(rows, rows["term"], each)) for each in ("", rows["value"]))
    for rows in read(SHARING, "receiver_kind", "category", "stance"):
        rows = rows.filter(pc.field("stance") != "denied")
        yield from ((SHARES_WITH, answers(rows, rows["receiver_kind"], each)) for each in (ANY, rows["category"]))
    for rows in read(THIRD_PARTIES, "company"):
        yield THIRD_PARTY, answers(rows, rows["company"], ANY)
    # A model of an earlier release read flows, but not for these two.
    topics = [topic for topic, table in ((SHARES_WITH, SHARING), (THIRD_PARTY, THIRD_PARTIES)) if lake.files(table)]
    for rows in read(ANNOTATED, "task", "outcome"):
        rows = rows.filter((pc.field("task") == "flows") & (pc.field("outcome") == "ok"))
        yield from ((topic, answers(rows, "", "")) for topic in topics)


def _numbered(topic: str, rows: pa.Table, texts: pa.Array, numbers: dict[Answer, int]) -> Numbers:
    """Return the distinct pairs of a text's number, in the high half, and an answer's. New answers join `numbers`."""
    coded = pc.binary_join_element_wise(rows["name"], rows["answer"], "\0").combine_chunks().dictionary_encode()
    distinct = (Answer(topic, *each.split("\0", 1)) for each in coded.dictionary.to_pylist())
    keys = np.array([numbers.setdefault(each, len(numbers)) for each in distinct], np.int64)[coded.indices.to_numpy()]
    return np.unique(pc.index_in(rows["text_id"], texts).to_numpy().astype(np.int64) << 32 | keys)


def _as_lists(pairs: Numbers, count: int) -> pa.ListArray:
    """Return `count` sorted lists without repeats, from pairs of a list's number, in the high half, and an item."""
    pairs = np.unique(pairs)
    return pa.ListArray.from_arrays(np.searchsorted(pairs >> 32, np.arange(count + 1)), pairs.astype(np.int32))
