"""Works out the settings of a lake from a release that did not record them, by what its last runs left."""

from typing import Any

import msgspec

from smallprint.conf.lake_settings import OF_HISTORY, OF_READING, LakeSettings, fields_of
from smallprint.conf.recipe import TASKS
from smallprint.conf.rules import Rules
from smallprint.conf.settings import fingerprint
from smallprint.lake.manifest import Manifest

_BUNDLED_WEIGHTS = {"6d0b6abb": "default", "3c47ec95": "fast", "bd86f4f3": "default", "97509fa5": "fast"}
"""By a hash of their files. A name does not tell, since a user's model is named after its recipe."""
_BUNDLED_LAWS = {
    *("ccpa-c65a5d26", "ccpa-ebc81703", "ccpa-regs-a93d857c", "caloppa-cf3ba9a8", "gdpr-fad5281b", "uk-gdpr-0fb6dc4b"),
    *("us-al-1ba024ad", "us-co-3308566d", "us-ct-328b900f", "us-de-705f72ee", "us-fl-81685810", "us-ia-956e4da4"),
    *("us-in-a4668683", "us-ky-38ea27f9", "us-la-cc0e5e78", "us-md-155afa1b", "us-mn-22822957", "us-mt-03e0629e"),
    *("us-ne-33fa26f2", "us-nh-08b23a04", "us-nj-35b93e03", "us-ok-0d4b36fb", "us-or-ee2dd11e", "us-ri-35366ff1"),
    *("us-tn-b29ac19c", "us-tx-02b9b678", "us-ut-eb7ab949", "us-va-82aa2ca2", "us-vt-ba484af7"),
}
"""The ids of the rulebooks as those releases bundled them. Any other is the user's own, whatever it is called."""


def settings_of(manifest: Manifest) -> LakeSettings:
    """Return the settings that the lake keeps. A new lake has the defaults."""
    if manifest.settings:
        return manifest.settings
    found = fields_of(manifest.history, OF_HISTORY) | _models(manifest)
    if not manifest.panel_is_given:
        found["panel"] = None
    if manifest.cleaning:
        found |= fields_of(manifest.reading(manifest.cleaning), OF_READING)
    if manifest.rules:
        stored = msgspec.json.decode(manifest.provenance[manifest.rules])
        books = zip(manifest.laws, stored.get("laws", [stored]), strict=True)
        found["rules"] = tuple(_law(rules, as_stored) for rules, as_stored in books if rules.law != "questions")
    return LakeSettings(**found)


def _law(rules: Rules, as_stored: dict[str, Any]) -> str | Rules:
    return rules.law if f"{rules.law}-{fingerprint(as_stored, length=8)}" in _BUNDLED_LAWS else rules


def _models(manifest: Manifest) -> dict[str, Any]:
    """The path of a user's model was not recorded. Its id stands in, so that a run asks for it and takes no other."""
    ids = {task: manifest.models[task] for task in TASKS if task in manifest.models}
    about = {task: msgspec.json.decode(manifest.provenance[model]) for task, model in ids.items()}
    names = {task: _BUNDLED_WEIGHTS.get(fingerprint(about[task]["files"], length=8), ids[task]) for task in ids}
    return {
        "models": names,
        "tasks": tuple(ids) if 0 < len(ids) < len(TASKS) else None,
        "flow_method": about.get("flows", {}).get("flow_method"),
    }
