"""Finds the stages of a lake that this release would do otherwise, and the reasons."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from smallprint.conf.errors import ModelError
from smallprint.conf.rule_files import load_rules
from smallprint.lake.earlier_settings import settings_of
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Manifest
from smallprint.lake.schemas import DOCUMENTS
from smallprint.models.folder import ModelFolder
from smallprint.models.identity import Basis, differences


class _Provenance(msgspec.Struct):
    """The fields of an entry in the manifest's provenance that are needed here."""

    basis: Basis | None = None
    cleaner: str | None = None


def stale_stages(lake: Lake) -> dict[str, list[str]]:
    """Return the reasons by stage, for those of clean, annotate and audit that are stale."""
    manifest = lake.manifest
    reasons = {"clean": _of_clean(lake), "annotate": _of_annotate(manifest), "audit": _of_audit(manifest)}
    return {stage: distinct for stage, found in reasons.items() if (distinct := list(dict.fromkeys(found)))}


def _about(manifest: Manifest, key: str) -> _Provenance:
    return msgspec.json.decode(manifest.provenance[key], type=_Provenance)


def _of_clean(lake: Lake) -> Iterator[str]:
    manifest = lake.manifest
    bases = {(about := _about(manifest, key)).cleaner: about.basis for key in manifest.provenance}
    for file in lake.files(DOCUMENTS):
        yield from differences("clean", bases.get(file.partition("cleaner")))


def _of_annotate(manifest: Manifest) -> Iterator[str]:
    settings = settings_of(manifest)
    for task in settings.tasks or settings.models:
        if model := manifest.models.get(task):
            reasons = differences("annotate", _about(manifest, model).basis)
            yield from reasons
            # A model at a URL, or one that is gone, is not at hand to compare.
            with suppress(ModelError):
                if not reasons and not model.startswith(ModelFolder.open(settings.models[task]).id):
                    yield f"the model {settings.models[task]} has changed"
    for model in manifest.question_models.values():
        yield from (f"for questions, {why}" for why in differences("questions", _about(manifest, model).basis))


def _of_audit(manifest: Manifest) -> Iterator[str]:
    if manifest.audited:
        yield from differences("audit", manifest.audit_basis)
        bundled = settings_of(manifest).rules
        for rules in manifest.laws:
            if rules.law in bundled and rules != load_rules(rules.law):
                yield f"the rules of {rules.law} have changed"
