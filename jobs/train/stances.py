"""Trains the two stance models in `models/stance_weights`. Needs torch."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from smallprint.conf.label import bundled_labels
from smallprint.conf.settings import fingerprint
from smallprint.conf.topic import load_topics
from smallprint.jobs.datasets.examples import import_examples
from smallprint.jobs.datasets.stances import read_stances
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.stance_encoder import fine_tune
from smallprint.models.encoders.export import export_stances
from smallprint.models.encoders.network import padded
from smallprint.models.encoders.stance_networks import StanceNetwork
from smallprint.models.folder import TOKENIZER, WEIGHTS
from smallprint.udfs.annotate.stances import PassageTokenizer, StanceEncoder, stance_probabilities
from smallprint.udfs.learn.fit_stances import drawn, filled_in, fit_ngram_network, ngram_probabilities, worth
from smallprint.udfs.learn.stance_examples import StanceExamples, from_judgements

_PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_EPOCHS, _COMMON_WORDS = 3, 12_000
_JUDGED_AN_EPOCH, _JUDGED_FOR_NGRAMS, _TAUGHT = 6_500, 40_000, 30_000
"""How many passages of the policies that were labelled only for their disclosures each step draws."""


def train_stances(data: Path) -> list[dict[str, Any] | bytes]:
    """Return the encoder, its tokenizer and the n-gram network. A stopped run resumes from a checkpoint in `data`."""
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
    unsure = (1 - guesses.max(axis=-1)).sum(axis=-1)
    taught = StanceExamples.joined([marked, judged.take(drawn(worths + unsure, _TAUGHT, random))])
    checkpoint = data / f"stances-{fingerprint([each.passages for each in epochs], length=8)}.pt"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _train_encoder(epochs, [f"{each.title}. {each.definition}" for each in about.values()], folder, checkpoint)
        say("train: teaching the n-gram network")
        logits = np.stack(list(map(StanceEncoder(folder).logits, taught.passages)))
        files = [(folder / name).read_bytes() for name in (WEIGHTS, TOKENIZER)]
    taught = filled_in(taught, stance_probabilities(logits))
    network = fit_ngram_network(StanceExamples.joined([taught, marked, some]), topics)
    checkpoint.unlink()
    return [*files, network.arrays()]


def _train_encoder(epochs: list[StanceExamples], definitions: list[str], out: Path, checkpoint: Path) -> None:
    torch.manual_seed(0)
    pretrained = AutoTokenizer.from_pretrained(_PRETRAINED).backend_tokenizer
    tokenizer = PassageTokenizer(pretrained)
    network = StanceNetwork(_PRETRAINED, len(definitions), tokenizer.separator)
    network.start_from_definitions(*padded([tokenizer.tokens(each, "") for each in definitions], torch.device("cpu")))
    fine_tune(network, tokenizer, epochs, checkpoint)
    used = {token for each in epochs[0].passages for token in tokenizer.tokens(each.text, each.context)}
    _without_rare_words(network, pretrained, used).save(str(out / TOKENIZER), pretty=False)
    export_stances(network, out)


def _without_rare_words(network: StanceNetwork, tokenizer: Tokenizer, used: set[int]) -> Tokenizer:
    """Drop the embeddings of rare words that no passage used, which are a sixth of the file, and return the tokenizer.

    Such a word is then spelt in pieces. The vocabulary lists words by falling frequency.
    """
    settings = json.loads(tokenizer.to_str())
    words = sorted(settings["model"]["vocab"], key=settings["model"]["vocab"].get)
    kept = [at for at, word in enumerate(words) if at < _COMMON_WORDS or at in used or word.startswith("##")]
    settings["model"]["vocab"] = {words[at]: number for number, at in enumerate(kept)}
    embeddings = network.encoder.embeddings
    embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(embeddings.word_embeddings.weight[kept])
    return Tokenizer.from_str(json.dumps(settings))
