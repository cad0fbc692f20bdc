"""Training targets for semantic roles: which tokens are verbs, and each verb's arguments."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.udfs.annotate.roles.labelled import RoleSentence, word_spans
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.batches import Example, SentenceRoles, runs
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence

_AUXILIARY_SHARE = 0.3
_VERB_WEIGHT = 0.05


def role_tags(sentences: Sequence[RoleSentence]) -> list[str]:
    """Return the BIO tags of the roles that are common enough to learn."""
    counts = Counter(tag[2:] for s in sentences for tags in s.frames.values() for tag in tags if tag[0] == "B")
    roles = sorted(role for role, count in counts.items() if count >= counts.total() / 4000)
    return ["O", *(f"{edge}-{role}" for role in roles for edge in "BI")]


def role_examples(
    sentences: Sequence[RoleSentence], packer: Packer, recipe: EncoderRecipe, random: np.random.Generator
) -> Iterator[Example]:
    return role_windows(sentences, role_tags(sentences), packer, random)


def role_windows(
    sentences: Sequence[RoleSentence], tags: Sequence[str], packer: Packer, random: np.random.Generator
) -> Iterator[Example]:
    """Yield the sentences in windows, alone or with neighbours. A role that is not among `tags` becomes O."""
    number = {tag: index for index, tag in enumerate(tags)}
    for run in runs([s for s in sentences if s.frames or random.random() < _AUXILIARY_SHARE], random):
        # Callers give both running text and split words.
        texts = [
            s.text if random.random() < 0.5 and word_spans(s.text, s.words) is not None else " ".join(s.words)
            for s in run
        ]
        blocks = np.cumsum(random.random(len(run)) < 0.4).tolist()
        segments = [Segment(text, "", "paragraph", block) for text, block in zip(texts, blocks, strict=True)]
        for window in packer.pack(segments):
            is_verb, weights = np.zeros((2, len(window.tokens), 1), np.float32)
            roles = []
            for position, start, end in window.pieces:
                offsets, words = packer.offsets(texts[position]), word_spans(texts[position], run[position].words)
                if words is None or len(offsets) != end - start:
                    continue
                firsts = start + Sentence(texts[position], words.tolist()).first_tokens(offsets)
                frames = run[position].frames
                weights[start:end] = _VERB_WEIGHT
                is_verb[firsts[list(frames)]] = 1
                if verbs := [v for v in frames if set(frames[v]) != {"O", "B-V"} or random.random() < _AUXILIARY_SHARE]:
                    numbered = [[number.get(tag, 0) for tag in frames[verb]] for verb in verbs]
                    roles.append(SentenceRoles(firsts, np.array(verbs), np.array(numbered)))
            yield Example(window.tokens, [(at, at + 1) for at in range(len(is_verb))], is_verb, weights, roles)
