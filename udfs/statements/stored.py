"""Describes a text from its rows in a lake."""

from collections.abc import Mapping, Sequence
from typing import Any

from smallprint.conf.label import QUESTION_TOPIC, Labels
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.reading import StatementReader, statements_of
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.text.segment import Segment

Rows = Sequence[Mapping[str, Any]]


def stored_description(segments: Sequence[Segment], statements: Rows, disclosures: Rows, labels: Labels) -> Description:
    """Describe a text from its rows of `statements` and `disclosures`, without their keys.

    A lake of format 1 or 2 has only disclosures, until it is annotated again. They are read into statements here.
    """
    found = [Statement(**row) for row in statements]
    guesses = [Disclosure(**row) for row in disclosures]
    topics = {label.id: label.topic for label in labels.values()}
    if all(each.topic.startswith(QUESTION_TOPIC) for each in found):
        of_model = [each for each in guesses if topics.get(each.label, each.label) == each.label]
        found += StatementReader(labels, is_thorough=False).read(segments, of_model)
        found += _earlier_grants(Description(segments, found, labels), of_model)
    spoken = {each.topic for each in found}
    for guess in guesses:
        if (topic := topics.get(guess.label)) and topic not in spoken:
            found += statements_of(guess, topic)
    return Description(segments, found, labels)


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
