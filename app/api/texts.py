"""The commands that answer on the spot, in Python. They start no engine."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from smallprint.api.arguments import Day, Inputs, Options, Place, as_list
from smallprint.conf.business import NO_BUSINESS, load_business
from smallprint.conf.profile import load_profile
from smallprint.conf.questions import labels_of
from smallprint.conf.rule_files import load_laws
from smallprint.conf.rules import DEFAULT, LawNames
from smallprint.jobs.check.result import CheckResult


class _Omitted(str):
    """A default that can be told from the same value given by the caller."""


_DEFAULT_LAW = _Omitted(DEFAULT)


def check(
    inputs: Inputs,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    flow_method: str | None = None,
    srl_archive: Place | None = None,
    rules: LawNames = _DEFAULT_LAW,
    questions: Place | None = None,
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    layout: str | None = None,
    assume_policy: bool = False,
    profile: Place = "local",
    together: bool = False,
    html: Place | None = None,
    business: Place | None = None,
) -> list[CheckResult]:
    """Judge each document, and return what `check --json` prints for it, in input order.

    `together` judges them as one policy, and `html` is a file to write the results to as a memo. `business` is a
    file of the business's laws, facts and waivers. `rules` defaults to those laws, or else to `ccpa`.
    """
    return list(Checking(inputs, Options.from_arguments(locals()), together=together, html=html, business=business))


class Checking:
    """One run of `check`. Its options are checked at once, and iterating gives each result as soon as it is ready."""

    def __init__(
        self, inputs: Inputs, options: Options, *, together: bool, html: Place | None, business: Place | None = None
    ) -> None:
        from smallprint.lake.sources import find_sources

        self._business = load_business(business) if business else NO_BUSINESS
        if (options.rules is None or options.rules is _DEFAULT_LAW) and self._business.laws:
            options = replace(options, rules=self._business.laws)
        self._reading, self.laws, self._work = options.reading(), options.laws(), options.work()
        if business:
            self._business.refuse_unknown_names(self.laws, load_laws("all"))
        self._profile, self._together, self._html = load_profile(options.profile), together, html
        self._sources = find_sources(as_list(inputs))
        self.questions = options.given_questions or {}
        self.labels = self._work.model.labels | labels_of(self.questions)

    def __iter__(self) -> Iterator[CheckResult]:
        from smallprint.cluster.machine import cores
        from smallprint.jobs.check.job import check

        threads = min(cores(self._profile), 4)  # A window is too small to keep more busy.
        results = check(
            self._sources,
            self._reading,
            self._work,
            self.laws,
            threads=threads,
            together=self._together,
            questions=self.questions,
            business=self._business,
        )
        if not self._html:
            return results
        from smallprint.jobs.check.page import check_page_path, write_check_page

        check_page_path(self._html, self._sources)
        kept = list(results)
        write_check_page(self._html, kept, self.laws, self.labels, self.questions, self._business.facts)
        return iter(kept)


def roles(
    sentences: str | Iterable[str], *, model: Place | None = None, srl_archive: Place | None = None
) -> list[dict[str, Any]]:
    """Return each sentence's words and its verbs' PropBank roles, in the shape that AllenNLP's predictor gave."""
    from smallprint.jobs.model_source import find_model
    from smallprint.models.work import checked_archive
    from smallprint.udfs.annotate.encoder import Encoder
    from smallprint.udfs.annotate.roles.labeller import as_allennlp, load_labeller
    from smallprint.udfs.text.sentence import Sentence

    folder = find_model(model)
    labeller = load_labeller(
        folder, Encoder(folder) if folder.manifest.get("encoder") else None, checked_archive(srl_archive)
    )
    return [as_allennlp(sentence, labeller.label(sentence)) for sentence in map(Sentence, as_list(sentences))]
