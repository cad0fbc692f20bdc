"""The card that goes with a trained model."""

from smallprint.conf.recipe import Recipe
from smallprint.jobs.train.labels import Labels
from smallprint.models.folder import ModelFolder


def card(model: ModelFolder, recipe: Recipe, labels: Labels, recipe_name: str) -> str:
    parts = []
    if recipe.encoder:
        parts.append(f"`{recipe.encoder.model}`, fine-tuned and stored in int8 (its own licence applies too)")
    if recipe.ngrams:
        parts.append("a logistic regression over words and word pairs")
    scores = model.scores
    measures = [name for name, value in scores["dev"].items() if not isinstance(value, dict)]
    rows = "\n".join(f"| `{name}` | {' | '.join(str(split[name]) for split in scores.values())} |" for name in measures)
    return f"""# {model.id}

Tags the segments of an English privacy policy with the 12 CCPA mandates, by {", with ".join(parts)}.

## Data and terms

{labels.credit}

It was trained on {len(labels.train)} policies. Its calibration and thresholds also used the {len(labels.dev)} of \
`dev`, so the scores on those are optimistic.{" Nothing was fitted to `test`." if labels.test else ""}

## Scores

| Measure | {" | ".join(scores)} |
|---|{"---|" * len(scores)}
{rows}

Word F1 is the mean over mandates, against each annotator. A gap is a mandate that most annotators did not find.
`scores.json` has each mandate's figures.

## Limits

It knows only the kinds of policy that it was trained on. A finding is not a legal conclusion.

## Rebuild

    smallprint train mandates --recipe {recipe_name} --data DATA --out MODEL
"""
