"""Trains the stance and scope models in `models/stance_weights`. Needs torch."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer

from smallprint.conf.label import bundled_labels
from smallprint.conf.topic import load_topics
from smallprint.jobs.datasets.examples import import_examples
from smallprint.jobs.datasets.stances import read_scopes, read_stances
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.stance_encoder import fine_tune
from smallprint.models.encoders.export import export_stances
from smallprint.models.encoders.network import padded
from smallprint.models.encoders.stance_networks import StanceNetwork
from smallprint.models.folder import TOKENIZER
from smallprint.models.stances import LIMIT_ENDS, LIMITS, NGRAM_NETWORK
from smallprint.udfs.annotate.stances import PassageTokenizer, StanceEncoder, stance_probabilities
from smallprint.udfs.learn.fit_scope import fit_scope
from smallprint.udfs.learn.fit_stances import drawn, filled_in, fit_ngram_network, ngram_probabilities, worth
from smallprint.udfs.learn.stance_examples import StanceExamples, from_judgements

_PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_EPOCHS = 3
_JUDGED_AN_EPOCH, _JUDGED_FOR_NGRAMS, _TAUGHT = 8_000, 40_000, 30_000
"""How many passages of the policies that were labelled only for their disclosures each step draws."""


def train_statements(data: Path, out: Path, checkpoint: Path) -> None:
    """Write the models into the folder `out`. Fine-tuning resumes from the file `checkpoint`, if that exists."""
    labels = bundled_labels()
    about = {name: each for name, each in labels.items() if not each.is_date} | load_topics()
    topics = list(about)
    marked = read_stances(data, topics)
    with tempfile.TemporaryDirectory() as scratch:
        texts = import_examples(data, labels, Path(scratch, "examples.parquet"), ["train"]).policies("train")
        judged = StanceExamples.joined([from_judgements(text, topics) for text in texts if text.source != "c3pa"])
    say(f"train: {len(marked.passages):,} passages labelled for stance, {len(judged.passages):,} for disclosures")
    random = np.random.default_rng(0)
    some = judged.take(random.permutation(len(judged.passages))[:_JUDGED_FOR_NGRAMS])
    guesses = ngram_probabilities(fit_ngram_network(StanceExamples.joined([marked, some]), topics), judged.passages)
    worths = worth(judged, guesses)
    epochs = [
        StanceExamples.joined([marked, judged.take(drawn(worths, _JUDGED_AN_EPOCH, random))]) for _ in range(_EPOCHS)
    ]
    _train_encoder(epochs, [f"{each.title}. {each.definition}" for each in about.values()], out, checkpoint)

    say("train: teaching the n-gram network")
    unsure = (1 - guesses.max(axis=-1)).sum(axis=-1)
    taught = StanceExamples.joined([marked, judged.take(drawn(worths + unsure, _TAUGHT, random))])
    encoder = StanceEncoder(out)
    taught = filled_in(taught, stance_probabilities(np.stack(list(map(encoder.logits, taught.passages)))))
    network = fit_ngram_network(StanceExamples.joined([taught, marked, some]), topics)
    np.savez_compressed(out / NGRAM_NETWORK, allow_pickle=False, **network.arrays())
    train_scope(data, out)


def train_scope(data: Path, out: Path) -> None:
    reader = fit_scope(list(read_scopes(data)))
    for name, scorer in ((LIMITS, reader.places), (LIMIT_ENDS, reader.ends)):
        np.savez_compressed(out / name, allow_pickle=False, **scorer.arrays())


def _train_encoder(epochs: list[StanceExamples], definitions: list[str], out: Path, checkpoint: Path) -> None:
    torch.manual_seed(0)
    pretrained = AutoTokenizer.from_pretrained(_PRETRAINED).backend_tokenizer
    tokenizer = PassageTokenizer(pretrained)
    pretrained.save(str(out / TOKENIZER), pretty=False)
    network = StanceNetwork(_PRETRAINED, len(definitions), tokenizer.separator)
    network.start_from_definitions(*padded([tokenizer.tokens(each, "") for each in definitions], torch.device("cpu")))
    fine_tune(network, tokenizer, epochs, checkpoint)
    export_stances(network, out)
