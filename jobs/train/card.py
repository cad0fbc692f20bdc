"""The card that goes with a trained model."""

from typing import Any

from smallprint.conf.recipe import Recipe
from smallprint.jobs.datasets.open_data import Credit
from smallprint.models.folder import ModelFolder

_MEASURES = {
    "mandates": "Accuracy is that of verdicts. Word F1 is that of C3PA's passages, against each annotator.",
    "practices": "F1 is against the practices that most annotators found in a paragraph.",
    "flows": "F1 is the mean over the parameters that were labelled, in the statements that hold a flow.",
    "roles": "A span counts if its verb, role and both ends are right.",
}
_RESEARCH_DATA = """\
**Trained on research data.** Not all of the sets below allow every use: see each one's terms. For commercial use, take
the bundled `fast`, which was trained on open data."""
_OPEN_DATA = """\
**Trained on open data.** The terms of each public set that it learnt from, or was calibrated on, allow any use,
commercial use too. Each section credits those sets. Any other that a table names served only for scoring."""


def card(model: ModelFolder, recipe: Recipe, sets: dict[str, tuple[int, Credit]], recipe_name: str) -> str:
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

Reads English privacy policies, with {"; ".join(parts)}.

{_terms(recipe, [credit for _, credit in sets.values()])}

Thresholds were fitted on `dev`, so the scores on that are optimistic. Nothing was fitted to `test`. `scores.json` has
each label's figures. The model knows only the kinds of text that it was trained on, and its output is not a legal
conclusion.

{sections}
## Rebuild

    smallprint train {",".join(sets)} --recipe {recipe_name} --data DATA --out MODEL
"""


def _terms(recipe: Recipe, credits: list[Credit]) -> str:
    if any(credit.for_research for credit in credits):
        return _RESEARCH_DATA
    return _OPEN_DATA if recipe.open_data else "The terms of the data below bear on these weights."


def _section(task: str, count: int, credit: Credit, scores: dict[str, dict[str, Any]]) -> str:
    measures = dict.fromkeys(
        name for own in scores.values() for name, value in own.items() if not isinstance(value, dict)
    )
    rows = "\n".join(
        f"| `{name}` | {' | '.join(str(own.get(name, '')) for own in scores.values())} |" for name in measures
    )
    return f"""## {task.capitalize()}

Trained on {count:,} examples. {credit.text}

| Measure | {" | ".join(scores)} |
|---|{"---|" * len(scores)}
{rows}

{_MEASURES[task]}
"""
