"""Looks words up in the lexicon: verbs that move information, kinds of information and kinds of receiver."""

import re
from collections.abc import Iterable
from functools import lru_cache

from smallprint.conf.lexicon import Lexicon

_REMEMBERED = 50_000


def any_term(terms: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern that matches any of the terms at the start of a word."""
    return re.compile(rf"\b(?:{'|'.join(terms)})")


class Glossary:
    def __init__(self, terms: Lexicon) -> None:
        self.action_of = {verb: action for action, verbs in terms.verbs.items() for verb in verbs}
        self.lemma_of = {form: verb for verb in self.action_of for form in _forms(verb)} | terms.irregular
        self._categories = {name: any_term(each.names + each.examples) for name, each in terms.categories.items()}
        self._receivers = {kind: any_term(own) for kind, own in terms.receivers.items()}
        self.categories = lru_cache(_REMEMBERED)(self._find_categories)
        self.receiver_kinds = lru_cache(_REMEMBERED)(self._find_receiver_kinds)

    def _find_categories(self, attribute: str) -> tuple[str, ...]:
        return tuple(name for name, pattern in self._categories.items() if pattern.search(attribute.lower()))

    def _find_receiver_kinds(self, receiver: str) -> tuple[str, ...]:
        kinds = tuple(kind for kind, pattern in self._receivers.items() if pattern.search(receiver.lower()))
        # "Vendors who work for us" are not us.
        if "first_party" in kinds and not self._receivers["first_party"].match(receiver.lower()):
            kinds = kinds[1:] or ("other_third_party",)
        return kinds


def _forms(verb: str) -> list[str]:
    """Return the regular inflections of a verb, with some misspelt ones that do no harm."""
    stems = {verb.removesuffix("e"), verb + verb[-1]} if verb[-1] != "e" else {verb[:-1]}
    third = f"{verb}es" if verb[-1] in "sh" else f"{verb}s"
    forms = [verb, third, *(stem + ending for stem in stems for ending in ("ed", "ing"))]
    return [*forms, f"{verb[:-1]}ies", f"{verb[:-1]}ied"] if verb[-1] == "y" else forms
