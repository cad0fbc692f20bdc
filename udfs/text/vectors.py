"""Word vectors: the text they are trained on, the files they come in, and their nearest neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.words import words

VOCABULARY = 50_000
_FEWEST_WORDS = 4


def corpus_lines(segments: Iterable[tuple[str, str, str, int]]) -> Iterator[str]:
    """Yield a line of lower-case words for each paragraph, to train vectors on. Menus are left out."""
    for _, group in groupby((row for row in segments if row[2] not in ("dialog", "link")), lambda row: row[3]):
        if len(found := words(" ".join(row[0] for row in group))) >= _FEWEST_WORDS:
            yield " ".join(found)


class Vectors:
    def __init__(self, vocabulary: Sequence[str], matrix: Floats) -> None:
        self.words, self.matrix = list(vocabulary), matrix
        self.row_of = {word: row for row, word in reversed(list(enumerate(vocabulary)))}

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "Vectors":
        """Read the commonest words of a GloVe or word2vec text file. Raises ValueError, naming the faulty line."""
        rows: dict[str, Floats] = {}
        width = 0
        for number, line in enumerate(lines, 1):
            parts = line.rstrip().replace("\t", " ").split(" ")
            if not line.strip() or (not rows and len(parts) == 2 and all(map(str.isdigit, parts))):
                continue
            width = width or len(parts) - 1
            try:
                if not 0 < width < len(parts) or not np.isfinite(row := np.array(parts[-width:], np.float32)).all():
                    raise ValueError
            except ValueError:
                raise ValueError(f"line {number} is not a word and {width or 'its'} numbers") from None
            rows.setdefault(" ".join(parts[:-width]).lower(), row)
            if len(rows) == VOCABULARY:
                break
        if not rows:
            raise ValueError("it holds no vectors")
        return cls(list(rows), np.stack(list(rows.values())))

    def rows(self, text: str) -> Indices:
        """Return the row in `matrix` of each of the text's words, skipping the words that are not common."""
        found = [self.row_of.get(word, VOCABULARY) for word in words(text)]
        return np.array([row for row in found if row < VOCABULARY], np.int64)

    def nearest(self, word: str, count: int) -> list[tuple[str, float]]:
        """Return the `count` words whose vectors have the highest cosine with the word's, each with that cosine."""
        unit = self.matrix / np.maximum(np.linalg.norm(self.matrix, axis=1, keepdims=True), 1e-9)
        cosines = unit @ unit[self.row_of[word]]
        order = [row for row in np.argsort(-cosines)[: count + 1] if row != self.row_of[word]]
        return [(self.words[row], round(float(cosines[row]), 3)) for row in order[:count]]
