"""Words an estimate's corpus, model, sample and estimator as a paragraph for a paper's methods."""

from importlib.metadata import version
from typing import Any

import pyarrow.compute as pc

from smallprint.conf.questions import latest_marks
from smallprint.conf.rules import QUESTIONS
from smallprint.jobs.questions.marks import Marks
from smallprint.jobs.questions.population import LATEST, Population
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import QUESTION_TASK
from smallprint.lake.schemas import DOCUMENTS

_ESTIMATOR = (
    "Shares are corrected for the model's error by a Bayesian logistic regression of the marks on the model's answer, "
    "which pools the periods and lets the error drift as far as the marks suggest. Their 95% intervals are for the "
    "sites of this corpus, cover the model's error, and take the marks to be right."
)


def methods(lake: Lake, population: Population, marks: Marks, figures: dict[str, Any]) -> str:
    """Return the paragraph for one label. `figures` has its `counts`, `precision`, `recall` and `agreement`."""
    parts = (_describe_corpus(lake, population), _describe_model(lake, population), _describe_sample(marks, figures))
    return " ".join([*parts, _describe_errors(figures), _ESTIMATOR])


def _describe_corpus(lake: Lake, population: Population) -> str:
    """Return the sentences that lead from all of the lake's captures to the versions that were counted."""
    statuses, history = lake.read(DOCUMENTS, ["status"])["status"], lake.manifest.history
    counted, days = len(population.sites), sorted(filter(None, population.days))
    if population.periods == [LATEST]:
        rule, passed = "Each site counts at its latest version.", "were not the latest"
    else:
        named = [each for each in population.periods if each != LATEST]
        when = " and of ".join(named) if len(named) <= 2 else f"each {history.period}"
        rule = f"A site counts as it stood at the end of {when}, and a version for {history.standing_days} days."
        passed = "stood at no such date"
    left_out = {passed: population.out_of_period, "could not be assessed": population.unassessed}
    reasons = " and ".join(f"{count:,} that {reason}" for reason, count in left_out.items() if count)
    return (
        f"Of {len(statuses):,} captures, smallprint {version('smallprint')} read "
        f"{pc.sum(pc.equal(statuses, 'ok')).as_py():,} as privacy policies. With a site's pages of one day taken "
        f"together, and one edition a site, they make {counted + sum(left_out.values()):,} versions. {rule} "
        f"{f'Leaving out {reasons}, we' if reasons else 'We'} analysed {counted:,} versions from "
        f"{len(set(population.sites)):,} sites{f', captured from {days[0]} to {days[-1]}' if days else ''}."
    )


def _describe_model(lake: Lake, population: Population) -> str:
    """Return the methods paragraph's sentences on the model and what it was asked."""
    manifest, rules, label = lake.manifest, population.rules, population.rule.mandate
    judged = "" if rules.law == QUESTIONS else f" Verdicts follow the rules of the {rules.name} ({rules.id})."
    if not (question := manifest.questions.get(label)):
        return (
            f'The model {manifest.model} read each for the label {label}: "{manifest.labels[label].definition}"{judged}'
        )
    marks = f", and {len(latest_marks(question)):,} marked passages" * bool(question.marked)
    return (
        f'Each was asked "{question.question}" by a classifier ({manifest.models[QUESTION_TASK + label]}) over the '
        f"sentence vectors of all-MiniLM-L6-v2 and a model of stances, made from {len(question.yes)} example "
        f"sentences that say yes and {len(question.no)} that say no{marks}.{judged}"
    )


def _describe_sample(marks: Marks, figures: dict[str, Any]) -> str:
    """Return the sentences on how the sample was drawn and marked."""
    counts, agreement = figures["counts"], figures["agreement"]
    kind = "A random sample, stratified by the model's answer," if marks.is_stratified else "A simple random sample"
    seeds = " and ".join(map(str, sorted({draw.seed for draw in marks.draws})))
    passed_over = f"; {counts['skipped']:,} more were drawn and not marked" * bool(counts["skipped"])
    said = f"{kind} of {counts['marked']:,} versions (seed {seeds}{passed_over}) was marked from the texts."
    if agreement:
        kappa = "" if agreement["kappa"] is None else f" (Cohen's kappa {agreement['kappa']:.2f})"
        said += f" Two markers agreed on {agreement['agreed']:,} of the {agreement['marked']:,} that both read{kappa}."
        said += " A disputed version counts as half a yes." * bool(agreement["disputed"])
    return said


def _describe_errors(figures: dict[str, Any]) -> str:
    """Return the sentences that lead from the marks' counts to precision and recall."""
    counts = figures["counts"]
    said = (
        f"The marks agreed with {counts['true_yes']:g} of {counts['true_yes'] + counts['false_yes']:g} of the model's "
        f"positives and {counts['true_no']:g} of {counts['true_no'] + counts['false_no']:g} of its negatives."
    )
    if figures["recall"]["value"] is None:
        return f"{said} They are too few to show its precision and recall."
    return (
        f"{said} Weighted to all {counts['found']:,} positives and {counts['sites'] - counts['found']:,} negatives, "
        f"the estimate is that {counts['estimated_true_yes']:,} of the positives are right and that "
        f"{counts['estimated_false_no']:,} of the negatives are misses: a precision of "
        f"{interval_in_words(figures['precision'])} and a recall of {interval_in_words(figures['recall'])}."
    )


def interval_in_words(interval: dict[str, float]) -> str:
    """Return an estimate and its interval in words."""
    return "{value:.2f} (95% interval {low:.2f} to {high:.2f})".format(**interval)
