"""Describes a text from its rows in a lake."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from smallprint.conf.label import QUESTION_TOPIC, Label, Labels
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.reading import StatementReader, statements_of
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.text.segment import Segment


def stored_description(
    segments: Sequence[Segment],
    statements: Iterable[Statement],
    disclosures: Iterable[Mapping[str, Any]],
    labels: Labels,
) -> Description:
    """Describe a text from its statements, and its rows of `disclosures` without their keys.

    Those rows are read only if some label has no statement, as in a lake of format 1 or 2 until it is annotated again.
    """
    found = list(statements)
    text = Description(segments, found, labels)
    if all(label.topic in text.by_topic for label in labels.values()):
        return text
    guesses = [Disclosure(**row) for row in disclosures]
    topics = {label.id: label.topic for label in labels.values()}
    if all(each.topic.startswith(QUESTION_TOPIC) for each in found):
        of_model = [each for each in guesses if topics.get(each.label, each.label) == each.label]
        found += _reader(tuple(labels.values())).read(segments, of_model)
        found += _earlier_grants(Description(segments, found, labels), of_model)
    spoken = {each.topic for each in found}
    for guess in guesses:
        if (topic := topics.get(guess.label)) and topic not in spoken:
            found += statements_of(guess, topic)
    return Description(segments, found, labels)


@lru_cache(1)
def _reader(labels: tuple[Label, ...]) -> StatementReader:
    return StatementReader({label.id: label for label in labels}, is_thorough=False)


def _earlier_grants(text: Description, guesses: Sequence[Disclosure]) -> list[Statement]:
    """Return what the lake's own model found, for each label that the text neither makes, denies nor refuses.

    So an audit alone raises no gap where the table `disclosures` shows a passage.
    """
    return [
        statement._replace(included=tuple(guess.regions or ()))
        for guess in guesses
        if guess.evidence and not guess.denied
        if (read := text.disclosure(guess.label, part_denial_counts=True)) and not read.evidence
        if not text.refusals(guess.label, None)
        for statement in statements_of(guess, guess.label)
    ]
