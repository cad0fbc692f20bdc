"""Reads statements labelled with flows: PolicyIE, GKC-CI, and CoNLL-2003 files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.splits import Splits, json_lines, read_text
from smallprint.udfs.annotate.flows.labelled import MARKS, PARAMETERS, FlowExample
from smallprint.udfs.annotate.roles.bio import tagged_spans
from smallprint.udfs.text.sentence import Span

_POLICYIE = "PolicyIE (Ahmad et al., ACL 2021), MIT licence."
_GKC = "GKC-CI (Chanenson, Pickering and Apthorpe, PoPETs 2025), from a repository under GPL-3.0."
_SLOTS = {
    "data-sharer": "sender",
    **dict.fromkeys(("data-collector", "data-receiver", "data-holder"), "receiver"),
    **dict.fromkeys(("data-collected", "data-shared", "data-retained"), "attribute"),
    **dict.fromkeys(("condition-argument", "purpose-argument", "retention-period"), "transmission_principle"),
    "action": "verb",
    "polarity": "negation",
    "data-provider": "provider",
}
_CONLL_NAMES = {mark: mark for mark in MARKS} | {"tp": "transmission_principle", "recipient": "receiver"}


def read_statements(path: Path) -> dict[str, Splits[FlowExample]]:
    """Return the examples by data set.

    `path` is a CoNLL-2003 file, or a folder with `policyie/`, `gkc-train.jsonl` or both.
    """
    if path.is_file():
        statements = _conll(path)
        if len(statements) < 10:
            raise InputError(f"{path} has {len(statements)} sentences, and training needs 10.")
        train = [statement for at, statement in enumerate(statements) if at % 5]
        return {"conll": Splits(f"A CoNLL-2003 file, {path.name}.", train, statements[::5], [])}
    sets = {}
    if (path / "policyie").is_dir():
        train, dev, test = (policyie_statements(path / "policyie", split) for split in ("train", "valid", "test"))
        # Its own dev is 100 sentences. They are in reading order, so the end of train is other policies.
        cut = len(train) * 9 // 10
        sets["policyie"] = Splits(_POLICYIE, train[:cut], train[cut:] + dev, test)
    if (path / "gkc-train.jsonl").is_file():
        parts: tuple[list[FlowExample], list[FlowExample]] = [], []
        for statement in _gkc(path / "gkc-train.jsonl"):
            parts[int(fingerprint(statement.text), 16) % 8 == 0].append(statement)
        test = _gkc(held) if (held := path / "gkc-test.jsonl").is_file() else []
        sets["gkc"] = Splits(_GKC, *parts, test, for_research=True)
    if not sets:
        raise InputError(f"{path} is neither a CoNLL-2003 file nor a folder with policyie/ or gkc-train.jsonl.")
    return sets


def _marked(words: Sequence[str], tags: Sequence[str]) -> Iterator[tuple[str, Span]]:
    """Yield the name and offsets of each tagged phrase, counted in the words joined by spaces."""
    for name, first, stop in tagged_spans(tags):
        yield name, (len(" ".join([*words[:first], ""])), len(" ".join(words[:stop])))


def policyie_statements(folder: Path, split: str) -> list[FlowExample]:
    kinds = "intent_classification", "type_I_slot_filling", "type_II_slot_filling"
    statements = []
    for intent, *slots in zip(*(json_lines(folder / f"{kind}_{split}.json") for kind in kinds), strict=True):
        text = " ".join(slots[0]["tokens"])
        spans: dict[str, list[Span]] = {mark: [] for mark in (*MARKS, "provider")}
        for name, span in (marked for row in slots for marked in _marked(row["tokens"], row["labels"])):
            if (mark := _SLOTS.get(name.partition(".")[0])) and intent["label"] != "data-security-protection":
                spans[mark].append(span)
        # A provider is the sender or the subject, and PolicyIE does not say which. "Your" can only be the subject.
        providers = spans.pop("provider")
        spans["subject"] = [(start, end) for start, end in providers if text[start:end].lower() == "your"]
        doubtful = {"sender": [span for span in providers if span not in spans["subject"]], "subject": providers}
        has_flow = False if intent["label"] == "Other" else bool(spans["attribute"]) or None
        unscored = frozenset(["subject", "sender"] if providers else ["subject"])
        statements.append(FlowExample(text, has_flow, spans, doubtful, 2 if spans["negation"] else 1, unscored))
    return statements


def _gkc(path: Path) -> list[FlowExample]:
    try:
        return [_gkc_statement(row) for row in json_lines(path)]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"Each line of {path} needs text, has_flow and gold: {error!r}") from None


def _gkc_statement(row: dict[str, Any]) -> FlowExample:
    text = row["text"]
    spans: dict[str, list[Span]] = {}
    doubtful: dict[str, list[Span]] = defaultdict(list)
    for mark, phrases in row["gold"].items():
        if phrases is None or mark not in PARAMETERS:
            continue
        spans[mark] = []
        # Only the words are given. Where they recur, the first place is taken and the others stay open.
        for phrase in filter(None, phrases):
            found = [match.span() for match in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text)]
            spans[mark] += found[:1]
            doubtful[mark] += found[1:]
    if row["has_flow"] is None and spans.get("attribute") == [] and not any(spans.values()):
        return FlowExample(text, False, spans, weight=0.3)  # Its annotators passed over many flows.
    return FlowExample(text, row["has_flow"], spans, doubtful)


def _conll(path: Path) -> list[FlowExample]:
    """Read a file with a word first and its tag last on each line, and a blank line after each sentence."""
    sentences: list[list[list[str]]] = [[]]
    for number, line in enumerate(read_text(path).splitlines(), 1):
        columns = line.split()
        if not columns or columns[0] == "-DOCSTART-":
            sentences.append([])
            continue
        edge, name = re.match(r"([BI]-|)(.*)", columns[-1].upper()).groups()  # type: ignore[union-attr]
        mark = _CONLL_NAMES.get(name.lower().replace("-", "_"))
        if len(columns) < 2 or not (mark or name == "O"):
            raise InputError(f"Line {number} of {path} needs a word, then O or a tag of: {', '.join(_CONLL_NAMES)}.")
        sentences[-1].append([columns[0], f"{edge or 'I-'}{mark}" if mark else "O"])
    used = {tag[2:] for rows in sentences for _, tag in rows}
    statements = []
    for words, tags in (zip(*rows, strict=True) for rows in sentences if rows):
        spans: dict[str, list[Span]] = {mark: [] for mark in MARKS if mark in PARAMETERS or mark in used}
        for mark, span in _marked(words, tags):
            spans[mark].append(span)
        statements.append(FlowExample(" ".join(words), any(spans.values()), spans))
    return statements
