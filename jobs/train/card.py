"""The card that goes with a trained model."""

from typing import Any

from smallprint.conf.recipe import Recipe
from smallprint.models.folder import ModelFolder

_MEASURES = {
    "mandates": "Accuracy is that of verdicts. Word F1 is that of C3PA's passages, against each annotator.",
    "practices": "F1 is against the practices that most annotators found in a paragraph.",
    "flows": "F1 is the mean over the parameters that were labelled, in the statements that hold a flow.",
    "roles": "A span counts if its verb, role and both ends are right.",
}


def card(model: ModelFolder, recipe: Recipe, sets: dict[str, tuple[int, str]], recipe_name: str) -> str:
    """Return a model's README. `sets` has, for each task, the number of its examples and their credit."""
    parts = []
    if recipe.encoder:
        pruned = f", pruned by {recipe.pruning.share:.0%}" if recipe.pruning else ""
        parts.append(f"`{recipe.encoder.model}`, fine-tuned{pruned} and stored in int8 (its own licence applies too)")
        if recipe.encoder.start_from:
            parts[-1] += f", going on from the weights of `{recipe.encoder.start_from}`"
    if recipe.ngrams and {"mandates", "practices"} & set(sets):
        parts.append("logistic regressions over words and word pairs")
    if "flows" in sets:
        parts.append("a trigram tagger for flows")
    sections = "\n".join(_section(task, *about, model.scores[task]) for task, about in sets.items())
    return f"""# {recipe.name}

Reads English privacy policies, with {"; ".join(parts)}. The terms of the data below bear on these weights.

Thresholds were fitted on `dev`, so the scores on that are optimistic. Nothing was fitted to `test`. `scores.json` has
each label's figures. The model knows only the kinds of text that it was trained on, and its output is not a legal
conclusion.

{sections}
## Rebuild

    smallprint train {",".join(sets)} --recipe {recipe_name} --data DATA --out MODEL
"""


def _section(task: str, count: int, credit: str, scores: dict[str, dict[str, Any]]) -> str:
    measures = dict.fromkeys(
        name for own in scores.values() for name, value in own.items() if not isinstance(value, dict)
    )
    rows = "\n".join(
        f"| `{name}` | {' | '.join(str(own.get(name, '')) for own in scores.values())} |" for name in measures
    )
    return f"""## {task.capitalize()}

Trained on {count:,} examples. {credit}

| Measure | {" | ".join(scores)} |
|---|{"---|" * len(scores)}
{rows}

{_MEASURES[task]}
"""
