"""The methods `srl` and `ci-srl` of Shvartzshnaider et al. (2020): PropBank roles become parameters."""

from smallprint.udfs.annotate.flows.flow import Draft, Words, overlap
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.roles.bio import tagged_spans
from smallprint.udfs.annotate.roles.labeller import Labeller
from smallprint.udfs.text.sentence import Sentence

_PRINCIPLE = "transmission_principle"
_SHARED = {"ARG1": "attribute", "C-ARG1": "attribute"} | {
    f"ARGM-{kind}": _PRINCIPLE for kind in ("TMP", "ADV", "MNR", "PNC", "PRP", "CAU")
}
# The paper's Table 3 has the first two swapped, against its own example and PropBank's frames.
_BY_ACTION = {
    "send": {"ARG0": "sender", "ARG2": "receiver", "ARGM-COM": "receiver", "ARGM-GOL": "receiver"},
    "receive": {"ARG0": "receiver", "ARG2": "sender"},
    "use": {"ARG0": "receiver", "ARG2": _PRINCIPLE},
}
_POSSESSIVES = frozenset(("your", "their", "his", "her"))


def role_drafts(sentence: Sentence, labeller: Labeller, glossary: Glossary) -> list[Draft]:
    """Draft a flow for each known verb of the sentence whose roles include an attribute."""
    candidates = [at for at, word in enumerate(sentence.lower) if word in glossary.lemma_of]
    drafts = []
    for verb, tags in (labeller.label(sentence, candidates) if candidates else {}).items():
        action = glossary.action_of[glossary.lemma_of[sentence.lower[verb]]]
        parameter_of = _SHARED | _BY_ACTION.get(action, {"ARG0": "receiver"})
        draft = Draft(verb, negated="B-ARGM-NEG" in tags)
        for role, first, stop in tagged_spans(tags):
            if role in parameter_of:
                draft.parts[parameter_of[role]].append((first, stop))
        draft.parts["subject"] = [owner for span in draft.parts["attribute"] for owner in _owners(sentence, span)]
        if draft.parts["attribute"]:
            drafts.append(draft)
    return drafts


def _owners(sentence: Sentence, attribute: Words) -> list[Words]:
    words = sentence.lower
    pronouns = [(at, at + 1) for at in range(*attribute) if words[at] in _POSSESSIVES]
    return pronouns + [(at - 1, at) for at in range(attribute[0] + 1, attribute[1]) if words[at] == "'s"]


def without_nested(drafts: list[Draft]) -> list[Draft]:
    """Drop each draft whose verb lies in another's principle. The other takes the phrases that overlap its own."""
    kept = list(drafts)
    for draft in drafts:
        assert draft.verb is not None
        verb = draft.verb, draft.verb + 1
        outer = [o for o in kept if o is not draft and any(overlap(verb, span) for span in o.parts[_PRINCIPLE])]
        if outer:
            kept = [other for other in kept if other is not draft]
            for parameter, spans in draft.parts.items():
                own = outer[0].parts[parameter]
                own += [span for span in spans if any(overlap(span, other) for other in own)]
    return kept
