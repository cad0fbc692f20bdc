"""Span F1 of semantic roles, as in CoNLL-2005: a span counts if its verb, role and both ends are right."""

from collections.abc import Sequence

from smallprint.udfs.annotate.roles.bio import tagged_spans
from smallprint.udfs.annotate.roles.labelled import RoleSentence
from smallprint.udfs.annotate.roles.labeller import Frames, RoleLabeller
from smallprint.udfs.evaluate.counts import F1Counts
from smallprint.udfs.text.sentence import Sentence


def score_roles(labeller: RoleLabeller, sentences: Sequence[RoleSentence]) -> dict[str, float]:
    given, found, verbs = F1Counts(), F1Counts(), F1Counts()
    for labelled in sentences:
        sentence = Sentence.of_words(labelled.words)
        own = labeller.verbs(sentence)
        frames = labeller.label(sentence, sorted({*own, *labelled.frames}), given=True)
        verbs.add(set(own), set(labelled.frames))
        given.add(_arguments({verb: frames[verb] for verb in labelled.frames}), _arguments(labelled.frames))
        found.add(_arguments({verb: frames[verb] for verb in own}), _arguments(labelled.frames))
    return {"verbs": verbs.true, "span_f1_verbs_given": given.f1, "span_f1_verbs_found": found.f1, "verb_f1": verbs.f1}


def _arguments(frames: Frames) -> set[tuple[int, str, int, int]]:
    """Return (verb, role, first word, word after the last) for each span but the verb's own."""
    return {(verb, *span) for verb, tags in frames.items() for span in tagged_spans(tags) if span[0] != "V"}
