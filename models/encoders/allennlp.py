"""Loads AllenNLP's BERT SRL archive, without allennlp and without running anything that it holds."""

import io
import json
import pickle
import tarfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from smallprint.conf.errors import ModelError

_MEMBERS = _CONFIG, _LABELS, _WEIGHTS = "config.json", "vocabulary/labels.txt", "weights.th"


class SrlArchive:
    def __init__(self, path: Path) -> None:
        try:
            files = _members(path)
            config = json.loads(files[_CONFIG])
            self.tags = tuple(files[_LABELS].decode("utf-8-sig").split())
            weights = torch.load(io.BytesIO(files[_WEIGHTS]), map_location="cpu", weights_only=True)
            self._bert = _bert(config["model"]["bert_model"], weights)
            self._projection = weights["tag_projection_layer.weight"], weights["tag_projection_layer.bias"]
            name = config["dataset_reader"].get("bert_model_name") or config["model"]["bert_model"]
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        except pickle.UnpicklingError:
            raise ModelError(f"{_WEIGHTS} in {path} holds more than tensors, so it is not loaded.") from None
        except (OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError, tarfile.TarError) as error:
            raise ModelError(f"Cannot load {path} as an AllenNLP BERT SRL archive: {error!r:.300}") from None
        if len(self.tags) != len(self._projection[1]):
            raise ModelError(f"{path} lists {len(self.tags)} labels, and its weights have {len(self._projection[1])}.")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_tokens):
            raise ModelError(f"{path} needs the vocabulary of {name}, which is missing.")
        self.most_pieces = self._bert.config.max_position_embeddings - 2

    def pieces(self, word: str) -> list[int]:
        """Return a word's token ids, by WordPiece alone: AllenNLP does not split at punctuation first."""
        return [piece.id for piece in self._tokenizer.backend_tokenizer.model.tokenize(word.lower())]

    def probabilities(self, words: Sequence[list[int]], verb: int) -> NDArray[np.float32]:
        """Return the role probabilities for one verb, with shape (pieces with [CLS] and [SEP], tags)."""
        tokens = [
            self._tokenizer.cls_token_id,
            *(piece for word in words for piece in word),
            self._tokenizer.sep_token_id,
        ]
        is_verb = [0, *(int(at == verb) for at, word in enumerate(words) for _ in word), 0]
        with torch.inference_mode():
            states = self._bert(torch.tensor([tokens]), token_type_ids=torch.tensor([is_verb])).last_hidden_state
            return torch.nn.functional.linear(states[0], *self._projection).softmax(dim=-1).numpy()


def _members(path: Path) -> dict[str, bytes]:
    """Read the archive's three files into memory, so that no name in it becomes a path."""
    if path.is_dir():
        return {name: (path / name).read_bytes() for name in _MEMBERS}
    with tarfile.open(path) as archive:
        wanted = ((each.name.removeprefix("./"), each) for each in archive if each.isfile())
        return {name: file.read() for name, each in wanted if name in _MEMBERS and (file := archive.extractfile(each))}


def _bert(named: str | dict[str, object], weights: dict[str, torch.Tensor]) -> Any:
    config = (
        transformers.BertConfig(**named) if isinstance(named, dict) else transformers.BertConfig.from_pretrained(named)
    )
    bert = transformers.BertModel(config, add_pooling_layer=False)
    own = {name.removeprefix("bert_model."): tensor for name, tensor in weights.items()}
    bert.load_state_dict({name: own[name] for name in bert.state_dict()})
    return bert.eval()
