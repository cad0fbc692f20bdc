"""A model folder, loaded and ready to do its tasks in one pass over each text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.annotate.disclosures.tagger import Tagger
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.flows.finder import FlowFinder
from smallprint.udfs.annotate.parties.finder import ThirdParty, bundled_party_finder
from smallprint.udfs.annotate.practices.classifier import PracticeClassifier
from smallprint.udfs.annotate.reuse import Runtime
from smallprint.udfs.annotate.sharing.finder import SharingFinder
from smallprint.udfs.annotate.sharing.linker import Link
from smallprint.udfs.annotate.sharing.table import sharing_rows
from smallprint.udfs.annotate.tags import Tag
from smallprint.udfs.statements.contradictions import find_contradictions, may_contradict
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.other_languages import statements_in
from smallprint.udfs.statements.reading import StatementReader
from smallprint.udfs.text.segment import Segment


@dataclass
class Annotation:
    """All that a model found in one text."""

    description: Description | None = None
    tags: list[Tag] = field(default_factory=list)
    """The passages about each disclosure that the text makes, which are wider than its evidence."""
    practices: list[Tag] = field(default_factory=list)
    flows: list[dict[str, Any]] = field(default_factory=list)
    sharing: list[dict[str, Any]] | None = None
    contradictions: list[dict[str, Any]] | None = None
    """These two come with the flows, from a model that was trained on sharing."""
    third_parties: list[ThirdParty] = field(default_factory=list)
    """These come with the flows, from any model."""


class Reader:
    def __init__(self, work: Work, *, threads: int = 1, runtime: Runtime | None = None) -> None:
        model, self._tasks = work.model, work.tasks
        self._encoder = Encoder(model, threads=threads, runtime=runtime) if model.manifest.get("encoder") else None
        self._tagger = Tagger(model) if "mandates" in work.tasks else None
        self._labels = model.labels
        self._statements = StatementReader(model.labels, is_thorough=bool(self._encoder), threads=threads)
        self._flows = self._sharing = None
        if "flows" in work.tasks:
            self._flows = FlowFinder(model, self._encoder, work.flow_method, work.srl_archive)
            self._sharing = SharingFinder.load(model, self._encoder, threads=threads)
        self._gates_flows = bool(self._flows and not self._flows.heads and "practices" in model.tasks)
        self._practices = PracticeClassifier.load(model) if "practices" in work.tasks or self._gates_flows else None

    @classmethod
    def of(cls, model: ModelFolder, task: str, *, threads: int = 1) -> "Reader":
        return cls(Work.of(model, [task]), threads=threads)

    def read(self, segments: Sequence[Segment], language: str | None = ENGLISH) -> Annotation:
        return next(self.read_all([segments], language=language))

    def read_all(
        self, texts: Sequence[Sequence[Segment]], tasks: Sequence[str] = (), language: str | None = ENGLISH
    ) -> Iterator[Annotation]:
        """Annotate several texts at once, which is quicker and changes no result. `tasks` picks some of those loaded.

        Texts in a language that has a model of its own are read by that alone, and only for disclosures.
        """
        tasks = tasks or self._tasks
        if language and language in readable_languages():
            yield from (self._read_in(language, each) if "mandates" in tasks else Annotation() for each in texts)
            return
        tagger = self._tagger if "mandates" in tasks else None
        finder = self._flows if "flows" in tasks else None
        classifier = self._practices if "practices" in tasks or (finder and self._gates_flows) else None
        sharing_finder = self._sharing if finder else None
        heads = ["mandates"] * bool(tagger) + ["practices"] * bool(classifier)
        heads += (sharing_finder.heads if sharing_finder else []) + (finder.heads if finder else [])
        by_ngrams = tagger.by_ngrams(texts) if tagger else [None] * len(texts)
        passes: Iterator[Encoded | None] = repeat(None)
        if self._encoder and heads:
            passes = self._encoder.encode(texts, heads, list(map(tagger.promising, texts, by_ngrams)) if tagger else ())
        annotations, guessed = [], []
        for segments, logits, encoded in zip(texts, by_ngrams, passes, strict=False):
            guessed += [tagger.tag(segments, logits, encoded)] if tagger else []
            practices = classifier.classify(segments, encoded) if classifier else None
            sharing = sharing_finder.find(segments, encoded) if sharing_finder else None
            flows = finder.find(segments, encoded, practices, sharing) if finder else []
            annotation = Annotation(practices=(practices or []) if "practices" in tasks else [], flows=flows)
            if sharing:
                annotation.sharing = sharing_rows(sharing.links)
                annotation.contradictions = self._contradictions(segments, sharing.links)
            if finder:
                annotation.third_parties = bundled_party_finder().find(segments, flows)
            annotations.append(annotation)
        if tagger:
            statements = self._statements.read_all(texts, [each.disclosures for each in guessed])
            for annotation, segments, own, tags in zip(annotations, texts, statements, guessed, strict=True):
                annotation.description = Description(segments, own, self._labels)
                annotation.tags = self._tags(annotation.description, tags.labels)
        yield from annotations

    def _read_in(self, language: str, segments: Sequence[Segment]) -> Annotation:
        description = Description(segments, statements_in(language, segments, self._labels), self._labels)
        return Annotation(description, self._tags(description, ()))

    def _contradictions(self, segments: Sequence[Segment], links: Sequence[Link]) -> list[dict[str, Any]]:
        """Return the text's contradictions. They are the same whether or not the task `mandates` runs too."""
        statements = self._statements.read(segments, []) if may_contradict(links) else []
        return [each._asdict() for each in find_contradictions(statements, links)]

    def _tags(self, description: Description, guessed: Sequence[Tag]) -> list[Tag]:
        """Return the guessed tags of the disclosures that the text makes, and a tag for each one's evidence."""
        made = [each for each in description.disclosures if each.evidence and self._labels[each.label].tags_segments]
        scores = {(position, each.label): each.score for each in made for position in each.evidence}
        labels = {each.label for each in made}
        scores |= {(tag.position, tag.label): tag.score for tag in guessed if tag.label in labels}
        return [Tag(*place, score) for place, score in sorted(scores.items())]
