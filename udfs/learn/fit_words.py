"""Makes the vocabulary by which questions and searches choose the passages that the encoder reads."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils.extmath import randomized_svd

from smallprint.udfs.questions.encoder import Floats, normalised, quantised, sentence_encoder
from smallprint.udfs.questions.vocabulary import Vocabulary, stem_hashes
from smallprint.udfs.text.words import words

_WORDS, _MEANING_WIDTH, _USE_WIDTH, _REACH, _ROWS_AT_ONCE = 10_000, 128, 64, 4, 500


def fit_words(texts: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Return the arrays that `questions.vocabulary.Vocabulary` loads. Each text is given as its sentences."""
    in_texts, in_sentences = Counter[str](), Counter[str]()
    for sentences in texts:
        of_each = [set(words(sentence)) for sentence in sentences]
        in_texts.update(set[str]().union(*of_each))
        in_sentences.update(word for some in of_each for word in some)
    listed = ["", *sorted(in_texts, key=lambda word: (-in_texts[word], word))[:_WORDS]]
    stored = {
        "words": np.frombuffer(" ".join(listed).encode(), np.uint8),
        "stems": stem_hashes(listed),
        "uses": quantised(_uses(listed, sorted({sentence for sentences in texts for sentence in sentences}))),
        **_meanings(listed),
    }
    count, vocabulary = sum(map(len, texts)), Vocabulary(stored | {"shares": 1})
    own = np.array([in_sentences[word] / count for word in listed], np.float32)
    blocks = (listed[start : start + _ROWS_AT_ONCE] for start in range(0, len(listed), _ROWS_AT_ONCE))
    expected = np.concatenate([vocabulary.likeness_to(block)[:, : len(own)] ** 2 @ own for block in blocks])
    return stored | {"shares": np.maximum(1 - np.exp(-expected), 1 / count)}


def _meanings(listed: Sequence[str]) -> dict[str, Any]:
    encoded = normalised(sentence_encoder().encode(listed))
    centre = encoded.mean(axis=0)
    projection = np.linalg.eigh(np.cov(encoded.T))[1][:, -_MEANING_WIDTH:].astype(np.float16)
    return {"meanings": quantised((encoded - centre) @ projection), "centre": centre, "projection": projection}


def _uses(listed: Sequence[str], sentences: Sequence[str]) -> Floats:
    """Return a vector for each word: its positive mutual information with its neighbours, reduced by SVD."""
    numbers, shape = {word: number for number, word in enumerate(listed)}, (len(listed), len(listed))
    ids = np.array([numbers[word] for sentence in sentences for word in (*words(sentence), "") if word in numbers])
    of_sentence, counts = np.cumsum(ids == 0), scipy.sparse.csr_array(shape)
    for gap in range(1, _REACH + 1):
        is_pair = (of_sentence[gap:] == of_sentence[:-gap]) & (ids[:-gap] > 0)
        pairs = ids[:-gap][is_pair], ids[gap:][is_pair]
        counts += scipy.sparse.csr_array((np.full(is_pair.sum(), 1 / gap), pairs), shape)
    counts = (counts + counts.T).tocoo()
    totals = counts.sum(axis=1)
    smoothed = totals**0.75
    counts.data = np.maximum(np.log(counts.data * smoothed.sum() / totals[counts.row] / smoothed[counts.col]), 0)
    axes, scales, _ = randomized_svd(counts.tocsr(), _USE_WIDTH, n_iter=4, random_state=0)
    vectors = normalised(axes * np.sqrt(scales))
    return vectors - vectors.mean(axis=0)
