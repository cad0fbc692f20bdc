"""Improves a question: the passages that it is least sure of go out as a sheet, and the answers come back."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.conf.questions import latest_marks, parse_questions, question_text, wording
from smallprint.jobs.questions.sheet import answered_rows, check_new_sheet
from smallprint.jobs.questions.texts import policies, read_texts
from smallprint.jobs.sheets.export import write_rows
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DISCLOSURES
from smallprint.lake.schemas.table import CAPTURED_AT, schema
from smallprint.lake.selecting import having, looked_up
from smallprint.lake.storage import Storage
from smallprint.udfs.questions.passages import passages_of

_SHEET = schema("answer", "passage", "heading", "site", CAPTURED_AT, "label", "question")
_TEXTS_AT_ONCE = 500


def export_unsure(lake: Lake, name: str, to: str, count: int) -> int:
    """Write a sheet of the passages that a question is least sure of, at most one a text, and return how many."""
    questions = lake.manifest.questions
    if name not in questions:
        cure = f"It has: {', '.join(questions)}." if questions else "`smallprint annotate --questions FILE` asks one."
        raise InputError(f"The lake has no question {name!r}. {cure}")
    check_new_sheet(to)
    question, rows = questions[name], []
    seen = {"", *map(wording, (*question.yes, *question.no, *(mark.passage for mark in question.marked)))}
    for row in _least_sure_first(lake, name):
        if wording(row["passage"]) not in seen:
            seen.add(wording(row["passage"]))
            rows.append(row | {"label": name, "question": question.question})
        if len(rows) == count:
            break
    write_rows(to, pa.Table.from_pylist(rows, _SHEET))
    return len(rows)


def _least_sure_first(lake: Lake, name: str) -> Iterator[dict[str, Any]]:
    """Yield each text's best passage for a question, starting with the scores nearest to 0.5."""
    documents = policies(lake)
    answers = lake.read(DISCLOSURES, ["text_id", "label", "score", "nearest"])
    answers = having(
        answers.filter((pc.field("label") == name) & (pc.field("score") > 0)), "text_id", documents["text_id"]
    )
    answers = answers.append_column("sureness", pc.abs(pc.subtract(answers["score"], 0.5)))
    for column in ("site", "captured_at"):
        answers = answers.append_column(column, looked_up(answers["text_id"], documents, "text_id", column))
    for batch in answers.sort_by([("sureness", "ascending"), ("text_id", "ascending")]).to_batches(_TEXTS_AT_ONCE):
        texts = read_texts(lake, batch["text_id"].to_pylist())
        for row in batch.to_pylist():
            passage = passages_of(texts[row["text_id"]])[row["nearest"]]
            yield row | {"passage": passage.whole, "heading": passage.heading}


def add_marks(path: str | Path, sheet: str | Path) -> int:
    """Append a sheet's new answers to the file of questions, which is otherwise unchanged, and return how many."""
    text = question_text(path)
    questions = parse_questions(text, path)
    marks: dict[tuple[str, str], tuple[str, bool]] = {}
    for place, row, answer in answered_rows(sheet, ("passage", "label")):
        if row["label"] not in questions:
            raise InputError(f"{place} is for {row['label']!r}, which is no question of {path}. Nothing was read.")
        if marks.setdefault((row["label"], wording(row["passage"])), (row["passage"], answer))[1] != answer:
            raise InputError(f"{place} has a passage that an earlier row answers the other way. Nothing was read.")
    known = {(name, wording(mark.passage)): mark.answer for name in questions for mark in latest_marks(questions[name])}
    new = [_entry(key[0], passage, answer) for key, (passage, answer) in marks.items() if known.get(key) != answer]
    if new:
        added = "\n" * (not text.endswith("\n")) + "".join(new)
        text += added.replace("\n", "\r\n") if "\r\n" in text else added
        parse_questions(text, f"{path}, with the marks of {sheet},")
        target = Path(path).expanduser().resolve()
        Storage(target.parent).write(target.name, text.encode())
    return len(new)


def _entry(name: str, passage: str, answer: bool) -> str:
    """Return one marked passage as TOML."""
    quoted = json.dumps(passage, ensure_ascii=False).replace("\x7f", "\\u007f")
    return f"\n[[{name}.marked]]\npassage = {quoted}\nanswer = {json.dumps(answer)}\n"
