"""Fits the weights that all questions share: the sentence encoder, the vocabulary and the scorer."""

import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smallprint.conf.label import Label, bundled_labels
from smallprint.conf.questions import Question, load_questions, wording
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.ordinary import read_ordinary
from smallprint.jobs.datasets.our_labels import LABELS
from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.runtime.progress import say
from smallprint.models import stances
from smallprint.models.folder import WEIGHTS
from smallprint.models.identity import digest
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.fit_questions import as_denial, fit_background, fit_claims, fit_scorer
from smallprint.udfs.learn.fit_words import fit_words
from smallprint.udfs.questions.asker import Classifier
from smallprint.udfs.questions.claims import ClaimReader, stance_reading
from smallprint.udfs.questions.encoder import sentence_encoder
from smallprint.udfs.questions.keywords import Keywords
from smallprint.udfs.questions.passages import ANSWERED_NO, Passage
from smallprint.udfs.questions.scorer import Scorer
from smallprint.udfs.questions.shortlist import TextPassages
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, REFUSES

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ARCHIVES = ("open-terms-archive", "tosback")
_NARROW_LABELS = (
    "L5 L6 L11 retention opt_out_signal do_not_track agent verification change_notice portability appeal legal_basis "
    "withdraw_consent object restrict complaint transfers"
).split()
_FOLDS, _PAIRS = 6, 2000
_WEIGHTS = {"labelled": 1, "built_in": 0.5, "denied": 5}
"""Of each kind of row. Denials are few, and to take one for an admission is the worst error."""


class _Row(NamedTuple):
    """One training example of the scorer: the cues of a passage for a question, and the right answer."""

    question: str
    cues: dict[str, float]
    answer: bool
    kind: str
    """`labelled`, `denied` for a denial made from one of those, or `built_in`."""


def export_encoder(_: Path) -> list[bytes]:
    """Return the files of the pretrained sentence encoder, in int8, and of its tokenizer."""
    from transformers import AutoTokenizer

    from smallprint.models.encoders.export import export
    from smallprint.models.encoders.network import Network

    tokenizer = AutoTokenizer.from_pretrained(_ENCODER).backend_tokenizer
    with tempfile.TemporaryDirectory() as folder:
        export(Network(_ENCODER, {}), Path(folder), 96)
        return [Path(folder, WEIGHTS).read_bytes(), tokenizer.to_str().encode()]


def train_words(data: Path) -> list[dict[str, Any]]:
    """Fit the vocabulary and the background of sentence vectors, with the bundled encoder."""
    require_datasets(["ordinary", "history"], data)
    policies = _policies(data)
    texts = [*_crawled_sentences(data), *([segment.text for segment in policy.segments] for policy in policies)]
    passages = [each for text in _by_page(policies).values() for each in text.passages if len(each.text) > 40]
    vectors = sentence_encoder().encode(each.whole for each in random.Random(0).sample(passages, 1200))
    return [fit_words(texts), fit_background(vectors)]


def train_scorer(data: Path) -> list[dict[str, Any]]:
    """Fit the scorer, over the bundled encoders and vocabulary, and print its F1 on questions that it never saw."""
    require_datasets(["ordinary"], data)
    texts = _by_page(policies := _policies(data))
    claims, labels = _train_claims(texts), bundled_labels()
    reader = ClaimReader(claims)
    built_in = (row for name in _NARROW_LABELS for row in _built_in_rows(labels[name], policies, texts, reader))
    scorer = _cross_validate_and_fit([*_labelled_rows(texts, reader), *built_in])
    return [scorer | claims | {"stance_encoder": digest(stances.FOLDER / WEIGHTS)}]


def _train_claims(texts: dict[str, TextPassages]) -> dict[str, Any]:
    """Fit the reader of claims. It learns denial from admissions beside their denials, and from written passages."""
    passages = sorted({each.whole for text in texts.values() for each in text.passages if len(each.text) > 30})
    random.Random(0).shuffle(passages)
    pairs = [(text, denial.whole) for text in passages if (denial := as_denial(Passage(text)))][:_PAIRS]
    denies = {text: is_denial for pair in pairs for text, is_denial in zip(pair, (False, True), strict=True)}
    for row in json_lines(LABELS / "written-stances.jsonl"):
        if (taken := set(row["stances"].values())) in ({AFFIRMS}, {DENIES}, {REFUSES}):
            denies[row["text"]] = taken != {AFFIRMS}
    return fit_claims(np.stack(list(map(stance_reading, denies))), np.array(list(denies.values()), np.float32))


def _policies(data: Path) -> list[LabelledText]:
    pages = read_ordinary(data / "ordinary", bundled_labels(), ["train"], only_open=True)
    return [each for each in pages if each.is_policy]


def _by_page(policies: list[LabelledText]) -> dict[str, TextPassages]:
    return {policy.group: TextPassages(policy.segments) for policy in policies}


def _crawled_sentences(data: Path) -> Iterator[list[str]]:
    """Yield the sentences of each site's latest capture in Open Terms Archive and ToSBack, if it is in English."""
    for site in sorted(site for archive in _ARCHIVES for site in (data / "history" / archive).iterdir()):
        found = [
            re.sub(r"https?://\S+", "", each.text) for each in page_segments(max(site.iterdir())) if len(each.text) > 30
        ]
        if sum(" the " in each for each in found) > len(found) / 6:
            yield found


def _labelled_rows(texts: dict[str, TextPassages], reader: ClaimReader) -> Iterator[_Row]:
    """Yield a row for each labelled passage of the training questions, and for denials made from them."""
    pages = list(json_lines(LABELS / "questions" / "training-passages.jsonl"))
    by_hash = {
        file: {fingerprint(wording(each.text.removesuffix(ANSWERED_NO)), length=8): each for each in text.passages}
        for file, text in texts.items()
    }
    for name, question in load_questions(LABELS / "questions" / "training.toml").items():
        classifier = Classifier(question, reader)
        # Where examples that say yes are denials themselves, a denial may be no opposite.
        asks_for_admission = classifier.read(list(map(Passage, question.yes)), {}).claims.denies.mean() < 0.3
        for page in pages:
            for key, answer in page["answers"].get(name, {}).items():
                if passage := by_hash[page["file"]].get(key):
                    yield _Row(name, _cues_of(classifier, passage), answer, "labelled")
                    if answer and asks_for_admission and (denial := as_denial(passage)):
                        yield _Row(name, _cues_of(classifier, denial), False, "denied")


def _built_in_rows(
    label: Label, policies: list[LabelledText], texts: dict[str, TextPassages], reader: ClaimReader
) -> Iterator[_Row]:
    """Pose a built-in label as a question, with its evidence and its nearest misses for examples, and yield rows."""
    shuffled = random.Random(label.id).sample(policies, len(policies))
    judged = [(texts[each.group], found) for each in shuffled if (found := each.judgement(label.id))]
    having = [(text, found.evidence) for text, found in judged if found.value == "yes" and found.evidence]
    lacking = [text for text, found in judged if found.value == "no"]
    yes = _short_texts([text.passages[evidence[0]] for text, evidence in having[18:]])[:8]
    if len(yes) < 4:
        return
    keywords = Keywords(label.definition, yes, ["No."])
    nearest = (text.passages[at] for text in lacking[18:] for at in text.shortlist(keywords)[0][:1])
    no = _short_texts(list(nearest))[:6] or ["We respect your privacy."]
    classifier = Classifier(Question(question=label.definition, yes=tuple(yes), no=tuple(no)), reader)
    for text, evidence in [*having[:18], *((text, None) for text in lacking[:18])]:
        for at in text.shortlist(classifier.cues.keywords)[0][:3]:
            if evidence is None or at in evidence:
                yield _Row(label.id, _cues_of(classifier, text.passages[at]), bool(evidence), "built_in")


def _short_texts(passages: list[Passage]) -> list[str]:
    return list(dict.fromkeys(each.text for each in passages if 7 < len(each.text.split()) < 30))


def _cues_of(classifier: Classifier, passage: Passage) -> dict[str, float]:
    read = classifier.read([passage], {})
    return dict(zip(read.names, read.cues[0].tolist(), strict=True))


def _cross_validate_and_fit(rows: list[_Row]) -> dict[str, Any]:
    questions, cues, answers, kinds = map(np.array, zip(*rows, strict=True))
    names, cues = list(cues[0]), np.array([list(each.values()) for each in cues], np.float32)
    weights, says_yes = np.array([_WEIGHTS[kind] for kind in kinds]), np.zeros(len(rows), bool)
    folds = np.unique(questions, return_inverse=True)[1] % _FOLDS
    for rest in (folds != fold for fold in range(_FOLDS)):
        says_yes[~rest] = Scorer(fit_scorer(names, cues[rest], answers[rest], weights[rest])).odds(cues[~rest]) > 0
    for kind in ("labelled", "built_in"):
        of_each = [(kinds == kind) & (questions == name) for name in np.unique(questions[kinds == kind])]
        f1 = [2 * (says_yes & answers)[of].sum() / (says_yes[of].sum() + answers[of].sum()) for of in of_each]
        say(f"train: {kind}: {len(f1)} questions, {(kinds == kind).sum():,} passages, mean F1 {np.mean(f1):.3f}")
    say(f"train: denied: {says_yes[kinds == 'denied'].sum()} of {(kinds == 'denied').sum()} taken for yes")
    return fit_scorer(names, cues, answers, weights)
