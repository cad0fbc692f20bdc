"""How a model is trained."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from smallprint.conf.settings import Positive, Settings, load_settings

TASKS = ("mandates", "practices", "flows")
TRAINABLE = (*TASKS, "roles")


class EncoderRecipe(Settings, frozen=True, kw_only=True):
    """A recipe's [encoder] table: how a transformer is fine-tuned."""

    model: str
    """Any BERT-like encoder: a name on the Hugging Face hub, or a folder."""
    start_from: str | None = None
    """A model of ours that was trained from that encoder, to go on from its weights."""
    length: Positive = 192
    """The most tokens in a window, which is what the encoder reads at once."""
    epochs: Positive = 3
    task_epochs: dict[str, Annotated[float, msgspec.Meta(gt=0)]] = msgspec.field(default_factory=dict)
    """In place of `epochs`, for the tasks that it names."""
    batch: Positive = 8
    """Windows of full length in a step. Shorter ones come in larger numbers."""
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    warmup: float = 0.06
    weight_decay: float = 0.01
    dropout: float = 0.1
    hidden_tokens: float = 0.0
    """The share of tokens that is masked in training."""
    train_embeddings: bool = True
    pooling: Literal["mean", "first"] = "mean"
    """`first` reads the first token through a hidden layer, as DistilBERT's classifier does. For cut-out spans."""
    plain_window_share: float = 1.0
    """The share of windows with no disclosure that an epoch reads. Their weight makes up for the rest."""
    mandate_words: Positive | None = None
    """About how many words an epoch of disclosures reads, the hardest passages first. Default: all."""
    merge_repeats: bool = False
    """For cut-out spans: rows with one text become one example, which carries all their labels."""
    checkpoint_steps: Positive = 250

    def __post_init__(self) -> None:
        if unknown := set(self.task_epochs) - {*TRAINABLE, "sharing"}:
            raise ValueError(f"task_epochs names {min(unknown)!r}, and the tasks are {', '.join(TRAINABLE)}")


class Pruning(Settings, frozen=True, kw_only=True):
    """A recipe's [pruning] table: how the fine-tuned encoder is cut down. It needs BERT's or RoBERTa's layout."""

    share: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    """The share of the layers' running time to cut."""
    steps: Positive = 3000
    """Steps of distillation, in which the pruned encoder learns to answer as the whole one did."""
    batch: Positive = 48
    learning_rate: float = 4e-4
    words: Positive | None = None
    """How many words of the training policies to distil on. Default: those that fine-tuning reads in an epoch."""
    role_epochs: Positive = 12
    """Epochs in which the role tagger alone then learns to read the pruned encoder's states."""


class Ngrams(Settings, frozen=True, kw_only=True):
    """A recipe's [ngrams] table: how the linear models over word n-grams are fitted."""

    least_policies: Positive = 4
    penalty: float = 0.3
    practice_penalty: float = 0.02
    folds: Positive = 4
    norm_power: float = 0.5
    """The power of a passage's length that divides its score. Below 0.5, long sentences score higher."""


class Decision(Settings, frozen=True, kw_only=True):
    """A recipe's [decision] table: how scores become answers, and which passages the encoder may skip."""

    false_alarm_rate: float = 0.03
    """The most false alarms to allow on held-out policies."""
    least_evidence: float = 0.1
    """No mandate is disclosed unless some segment scores this much."""
    skim_below: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    """The encoder skips a window in which the n-grams give no label this probability."""
    settled_above: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    """If set, the encoder also skips labels that the n-grams give this probability, and reads few passages."""
    invented_flow_rate: float = 0.08
    """The most held-out sentences with no flow that may be given one."""


class Recipe(Settings, frozen=True, kw_only=True):
    """All the settings of one training run. A model has an encoder, n-grams, or both."""

    name: str
    seed: int = 0
    open_data: bool = False
    """Learn nothing from the public sets that are for research only, or state no licence. They still give scores."""
    encoder: EncoderRecipe | None = None
    ngrams: Ngrams | None = None
    decision: Decision = msgspec.field(default_factory=Decision)
    pruning: Pruning | None = None

    def __post_init__(self) -> None:
        if not (self.encoder or self.ngrams):
            raise ValueError("a recipe needs an [encoder] or an [ngrams] table")
        if self.pruning and not self.encoder:
            raise ValueError("[pruning] needs an [encoder] table")
        if not self.name.replace("-", "").replace("_", "").isalnum() or not self.name.isascii():
            raise ValueError("the name may hold only letters, digits, - and _")


def load_recipe(name_or_path: str | Path) -> Recipe:
    """Read a recipe from a TOML file, or by the name of one in `recipes/`."""
    return load_settings(Recipe, name_or_path, folder="recipes")
