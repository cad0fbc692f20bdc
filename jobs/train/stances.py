"""Trains the two stance models and the linker, in `models/stance_weights`. Needs torch."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from smallprint.conf.label import bundled_labels
from smallprint.conf.lexicon import load_lexicon
from smallprint.conf.settings import fingerprint
from smallprint.conf.topic import load_topics
from smallprint.jobs.datasets.examples import import_examples
from smallprint.jobs.datasets.links import read_links
from smallprint.jobs.datasets.stances import read_stances
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.refit_linker import refit_linker
from smallprint.jobs.train.stance_encoder import Epoch, fine_tune
from smallprint.models.encoders.export import export_linker, export_stances
from smallprint.models.encoders.network import padded
from smallprint.models.encoders.stance_networks import StanceNetwork
from smallprint.models.folder import TOKENIZER, WEIGHTS
from smallprint.models.stances import LINKER
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.sharing.cues import CueFinder
from smallprint.udfs.annotate.sharing.excerpts import RELATIONS
from smallprint.udfs.annotate.sharing.linker import DATA, PAIR_OUTPUTS, RECEIVERS
from smallprint.udfs.annotate.stances import PassageTokenizer, StanceEncoder, stance_probabilities
from smallprint.udfs.learn.fit_stances import drawn, filled_in, fit_ngram_network, ngram_probabilities, worth
from smallprint.udfs.learn.link_examples import LinkedText, fit_flow_finder, link_examples
from smallprint.udfs.learn.stance_examples import StanceExamples, from_judgements

_PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_CUTS = (0, 0.35, 0.4, 0, 0, 0, 0)
"""For each epoch, the share of the layers' time that is pruned away before it."""
_COMMON_WORDS = 12_000
_LINKS_AN_EPOCH = 0.6
"""The share of the labelled excerpts that an epoch draws."""
_JUDGED_AN_EPOCH, _JUDGED_FOR_NGRAMS, _TAUGHT = 6_500, 40_000, 30_000
"""How many passages of the policies that were labelled only for their disclosures each step draws."""


def train_stances(data: Path) -> list[dict[str, Any] | bytes]:
    """Return the encoder, its tokenizer, the linker, the n-gram network and the finder of flows.

    A stopped run resumes from a checkpoint in `data`.
    """
    labels = bundled_labels()
    about = {name: each for name, each in labels.items() if not each.is_date} | load_topics()
    topics = list(about)
    marked, linked = read_stances(data, topics), list(read_links(data))
    with tempfile.TemporaryDirectory() as scratch:
        texts = import_examples(data, labels, Path(scratch, "examples.parquet"), ["train"], only_open=True)
        judged = StanceExamples.joined([from_judgements(text, topics) for text in texts.policies("train")])
    say(f"train: {len(marked.passages):,} passages labelled for stance, {len(judged.passages):,} for disclosures")
    random = np.random.default_rng(0)
    some = judged.take(random.permutation(len(judged.passages))[:_JUDGED_FOR_NGRAMS])
    guesses = ngram_probabilities(fit_ngram_network(StanceExamples.joined([marked, some]), topics), judged.passages)
    worths = worth(judged, guesses)
    epochs = [StanceExamples.joined([marked, judged.take(drawn(worths, _JUDGED_AN_EPOCH, random))]) for _ in _CUTS]
    unsure = (1 - guesses.max(axis=-1)).sum(axis=-1)
    taught = StanceExamples.joined([marked, judged.take(drawn(worths + unsure, _TAUGHT, random))])
    checkpoint = data / f"stances-{fingerprint([each.passages for each in epochs], length=8)}.pt"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        definitions = [f"{each.title}. {each.definition}" for each in about.values()]
        _train_encoder(epochs, linked, definitions, folder, checkpoint)
        say("train: teaching the n-gram network")
        logits = np.stack(list(map(StanceEncoder(folder).logits, taught.passages)))
        files = [(folder / name).read_bytes() for name in (WEIGHTS, TOKENIZER, LINKER)]
    taught = filled_in(taught, stance_probabilities(logits))
    network = fit_ngram_network(StanceExamples.joined([taught, marked, some]), topics)
    checkpoint.unlink()
    return [*files, network.arrays(), fit_flow_finder(linked).arrays()]


def _train_encoder(
    stances: list[StanceExamples], linked: list[LinkedText], definitions: list[str], out: Path, checkpoint: Path
) -> None:
    torch.manual_seed(0)
    pretrained = AutoTokenizer.from_pretrained(_PRETRAINED).backend_tokenizer
    tokenizer = PassageTokenizer(pretrained)
    sizes = len(DATA), len(RECEIVERS), RELATIONS, len(PAIR_OUTPUTS)
    network = StanceNetwork(_PRETRAINED, len(definitions), tokenizer.separator, sizes)
    meanings = [tokenizer.tokens(each.replace("_", " "), "") for each in (*definitions, *DATA, *RECEIVERS)]
    network.start_from_definitions(*padded(meanings, torch.device("cpu")))
    cues = CueFinder(load_lexicon(), Glossary(load_lexicon()))
    links = [example for text in linked for example in link_examples(text, tokenizer, cues)]
    worths, random = np.array([each.worth for each in links], np.float32), np.random.default_rng(0)
    some_links = ([links[at] for at in drawn(worths, int(_LINKS_AN_EPOCH * len(links)), random)] for _ in _CUTS)
    fine_tune(network, tokenizer, list(map(Epoch, stances, some_links, _CUTS)), checkpoint)
    used = {token for each in stances[0].passages for token in tokenizer.tokens(each.text, each.context)}
    used |= {token for each in links for token in each.excerpt.tokens}
    _without_rare_words(network, pretrained, used).save(str(out / TOKENIZER), pretty=False)
    export_stances(network, out)
    encoder = StanceEncoder(out)
    links = [example for text in linked for example in link_examples(text, encoder.tokenizer, cues)]
    refit_linker(network.linker, links, [encoder.states(each.excerpt.tokens)[0].astype(np.float16) for each in links])
    export_linker(network.linker, out)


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
