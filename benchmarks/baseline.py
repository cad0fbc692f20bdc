"""The papers' pipeline, as a competent user would write it with transformers. Only its time counts.

DistilBERT reads every segment for mandates, and BERT-base reads it for practices, and again for each verb that moves
information. The weights are random, which costs the same. Tokenising, and finding the verbs, are not charged to it.
"""

import time
from collections import Counter
from collections.abc import Callable

import torch
import transformers
from tokenizers import Tokenizer

BATCH = 32
ONE_BATCH_IN = 90


class Baseline:
    """Is timed on a sample of its batches, which is scaled up by tokens."""

    def __init__(self, tokenizer: Tokenizer, segments: list[str], verbs_in: Callable[[str], int]) -> None:
        torch.set_num_threads(1)
        tokenizer.no_padding()
        tokenizer.enable_truncation(512)
        # Sorted over all policies at once, so there is next to no padding.
        inputs = sorted(((tokenizer.encode(text).ids, text) for text in segments), key=lambda pair: len(pair[0]))
        by_segment = [tokens for tokens, _ in inputs]
        # Finding verbs takes a model, so they are counted in every fourth segment, which then stands for four.
        by_verb = [tokens for tokens, text in inputs[2::4] for _ in range(4 * verbs_in(text))]
        self._inputs = {"mandates": by_segment, "practices": by_segment, "flows": by_verb}
        # The configurations' defaults are the sizes of the base models.
        self._models = {
            "mandates": transformers.DistilBertForSequenceClassification(transformers.DistilBertConfig(num_labels=12)),
            "practices": transformers.BertForSequenceClassification(transformers.BertConfig(num_labels=12)),
            "flows": transformers.BertForTokenClassification(transformers.BertConfig(num_labels=130)),
        }
        self._seconds: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        for task, model in self._models.items():
            self._run(model.eval(), self._inputs[task][:BATCH])

    def sample(self, turn: int, turns: int) -> None:
        """Each turn covers short batches and long."""
        for task, inputs in self._inputs.items():
            starts = range(0, len(inputs), BATCH)[ONE_BATCH_IN // 2 :: ONE_BATCH_IN]
            for start in starts[turn::turns]:
                batch = inputs[start : start + BATCH]
                self._seconds[task] += self._run(self._models[task], batch)
                self._tokens[task] += sum(map(len, batch))

    def share_timed(self, *tasks: str) -> float:
        tasks = tasks or tuple(self._inputs)
        return sum(self._tokens[task] for task in tasks) / sum(
            len(each) for task in tasks for each in self._inputs[task]
        )

    def seconds(self) -> dict[str, float]:
        """For all the segments, by task."""
        return {task: seconds / self.share_timed(task) for task, seconds in self._seconds.items()}

    @staticmethod
    def _run(model: torch.nn.Module, batch: list[list[int]]) -> float:
        tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(each) for each in batch], batch_first=True)
        start = time.perf_counter()
        with torch.inference_mode():
            model(input_ids=tokens, attention_mask=(tokens != 0).long())
        return time.perf_counter() - start
