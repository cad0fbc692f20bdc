"""The method `dp` of Shvartzshnaider et al. (2020): spaCy's dependencies become parameters."""

from typing import Any

from smallprint.conf.errors import ModelError
from smallprint.udfs.annotate.flows.flow import Draft
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.text.sentence import Sentence

_PIPELINE = "en_core_web_sm"
_PARAMETER_OF = {
    **dict.fromkeys(("dobj", "parataxis", "nsubjpass"), "attribute"),
    **dict.fromkeys(("xcomp", "ccomp", "advcl", "oprd"), "transmission_principle"),
    "agent": "subject",
}


class Parser:
    def __init__(self, glossary: Glossary) -> None:
        try:
            import spacy

            self._parse = spacy.load(_PIPELINE, exclude=["ner", "lemmatizer"])
        except (ImportError, OSError):
            raise ModelError(
                f"The method dp needs spaCy: run `pip install spacy` and `python -m spacy download {_PIPELINE}`."
            ) from None
        self._glossary = glossary

    def drafts(self, sentence: Sentence) -> list[Draft]:
        """Draft a flow for each known verb. Its action, and not the parse, tells the sender from the receiver."""
        from spacy.tokens import Doc

        drafts = []
        for verb in self._parse(Doc(self._parse.vocab, words=sentence.words)):
            lemma = self._glossary.lemma_of.get(verb.lower_)
            if not lemma or verb.pos_ != "VERB":
                continue
            agent, other = (
                ("sender", "receiver") if self._glossary.action_of[lemma] == "send" else ("receiver", "sender")
            )
            draft = Draft(verb.i)
            for child in _dependants(verb):
                if parameter := agent if child.dep_ == "nsubj" else _PARAMETER_OF.get(child.dep_):
                    draft.parts[parameter].append((child.left_edge.i, child.right_edge.i + 1))
                if parameter == "attribute":
                    draft.parts["subject"] += [(each.i, each.i + 1) for each in child.subtree if each.dep_ == "poss"]
                if child.dep_ in ("prep", "dative"):
                    pronouns = [each for each in (child, *child.children) if each.tag_ == "PRP"]
                    draft.parts[other] += [(each.i, each.i + 1) for each in pronouns]
            if draft.parts["attribute"]:
                drafts.append(draft)
        return drafts


def _dependants(verb: Any) -> list[Any]:
    """Return the verb's children, and from the verbs coordinated with it the kinds of child that it lacks."""
    own = list(verb.children)
    kinds = {child.dep_ for child in own}
    return own + [child for other in verb.conjuncts for child in other.children if child.dep_ not in kinds]
