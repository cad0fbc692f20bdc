"""The settings that a lake keeps from one run to the next, and how they are shown to the user."""

from typing import Any, Literal

import msgspec

from smallprint.conf.history import History
from smallprint.conf.rules import DEFAULT, Rules
from smallprint.conf.settings import Limits, Positive, Reading, Settings, fingerprint

OF_READING = ("date_order", "columns", "layout", "assume_policy", "limits")
"""The capture date is not among them: next month's crawl must never get this month's."""
OF_HISTORY = ("aliases", "coverage", "regions", "period", "standing_days", "panel", "by")
RESETTABLE = ("model", "tasks", "flow_method", "srl_archive", "questions", *OF_READING, "rules", *OF_HISTORY)


class LakeSettings(Settings, frozen=True, kw_only=True):
    """What a run uses for each option that it omits. `Reading` and `History` explain the fields that they share.

    The user's rulebooks, aliases, coverage and regions are held as they were parsed, so their files need not stay.
    """

    models: dict[str, str] = msgspec.field(default_factory=dict)
    """For each task, a bundled model's name, an absolute path or a URL. Empty until a model is chosen."""
    tasks: tuple[str, ...] | None = None
    """None for all that have a model."""
    flow_method: str | None = None
    srl_archive: str | None = None
    date_order: str | None = None
    columns: dict[str, str] = msgspec.field(default_factory=dict)
    layout: str | None = None
    assume_policy: bool = False
    limits: Limits = msgspec.field(default_factory=Limits)
    rules: tuple[str | Rules, ...] = (DEFAULT,)
    """A bundled law is held by name, so that an upgrade brings its corrections."""
    aliases: dict[str, str] = msgspec.field(default_factory=dict)
    coverage: frozenset[str] | None = None
    regions: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    period: Literal["year", "quarter", "month"] = "quarter"
    standing_days: Positive = 730
    panel: tuple[str, str] | None = None
    by: tuple[str, ...] = ()

    def replace(self, **fields: Any) -> "LakeSettings":
        return msgspec.structs.replace(self, **fields)

    @property
    def reading(self) -> Reading:
        return Reading(**fields_of(self, OF_READING))

    @property
    def history(self) -> History:
        return History(**fields_of(self, OF_HISTORY))

    def shown(self) -> dict[str, str]:
        """Return each setting in words, under the name that `--reset` takes."""
        models = {task: name for task, name in self.models.items() if task in (self.tasks or self.models)}
        if len(set(models.values())) > 1:
            model = ", ".join(f"{name} for {task}" for task, name in models.items())
        else:
            model = next(iter(models.values()), "default")
        limits = msgspec.structs.asdict(self.limits)
        return {
            "model": model,
            "tasks": ",".join(self.tasks or ["all"]),
            "flow-method": self.flow_method or "the model's best",
            "srl-archive": self.srl_archive or "none",
            "date-order": self.date_order or "worked out",
            "columns": ", ".join(f"{role}={name}" for role, name in sorted(self.columns.items())) or "by their names",
            "layout": self.layout or "worked out",
            "assume-policy": "yes" if self.assume_policy else "no",
            "limits": ", ".join(f"{key}={value}" for key, value in limits.items()),
            "rules": ",".join(each if isinstance(each, str) else each.id for each in self.rules),
            "aliases": f"{len(self.aliases):,} names ({fingerprint(self.aliases, length=8)})"
            if self.aliases
            else "none",
            "coverage": f"a list of sites ({fingerprint(self.coverage, length=8)})" if self.coverage else "all sites",
            "regions": f"{len(self.regions):,} sites ({fingerprint(self.regions, length=8)})"
            if self.regions
            else "worked out",
            "period": self.period,
            "standing-days": str(self.standing_days),
            "panel": " to ".join(self.panel or ["worked out"]),
            "by": ",".join(self.by or ["none"]),
        }

    def changes_from(self, before: "LakeSettings") -> dict[str, tuple[str, str]]:
        """Return the words for the earlier and the present value of each setting that differs."""
        was = before.shown()
        return {name: (was[name], now) for name, now in self.shown().items() if now != was[name]}

    def chosen(self) -> dict[str, str]:
        """Return the words for each setting that is not at its default."""
        return {name: now for name, (_, now) in self.changes_from(LakeSettings()).items()}


def fields_of(settings: Settings, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in names}
