"""Repair: rebuilds what is damaged, from what is left of the lake or else from its inputs."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow.compute as pc

from smallprint.conf.errors import DamageError, SmallprintError, StorageError
from smallprint.jobs.annotate.job import annotate, pending_texts
from smallprint.jobs.clean.publish import publish, revise_documents
from smallprint.jobs.model_source import find_model
from smallprint.jobs.questions.job import answer_questions
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.upkeep.refresh import has_report, refresh
from smallprint.jobs.upkeep.replay import replay
from smallprint.jobs.upkeep.salvage import LOST, salvage
from smallprint.lake.damage import Damage, damaged_vectors, find_damage
from smallprint.lake.earlier_settings import settings_of
from smallprint.lake.lake import Lake
from smallprint.lake.lock import locked
from smallprint.lake.manifest import JOURNAL, SPARE, read_manifest
from smallprint.lake.schemas import ANNOTATED, CLEANED_DOCUMENTS, DOCUMENTS, OF_TEXTS, REVIEWS, SEGMENTS, TEXTS, Table
from smallprint.lake.selecting import lacking, strings
from smallprint.lake.storage import MANIFEST, Storage
from smallprint.lake.writer import LakeWriter, delete_journal, writing
from smallprint.models.work import Work


@dataclass(frozen=True)
class Repair:
    """What a repair found damaged, and what it could not rebuild."""

    damaged: dict[str, str]
    """What was wrong, by file."""
    left: list[str]
    """What could not be rebuilt, and what to do about it."""


def repair(location: str | Path, model: str | Path | None, engines: Engines) -> Repair:
    """Rebuild a lake's damaged files, and report what was found.

    `model` is needed only if the lake's labels are damaged, and their model is no longer where it was.
    """
    damaged = _restore_manifest(Storage(location))
    with writing(location, even_if_damaged=True) as lake, engines:
        damage = find_damage(lake.storage, lake.manifest, reading_all=True)
        damaged |= {file.name: fault for file, fault in damage.items()}
        counts = {table: _rows(lake, table) for table in (DOCUMENTS, REVIEWS)}
        # A repair that was stopped has left rules, but no audit.
        is_audited = lake.findings_are_current or bool(lake.manifest.rules and not lake.manifest.audited)
        left = _drop_damaged_vectors(lake, damaged)
        if damage:
            salvage(Edits(lake, engines), damage)
        lake.migrate()
        has_changed = _mend_documents(lake, damage, engines) or bool(damage)
        if has_changed or is_audited:
            unlabelled = _label_again(lake, model, engines)
            left += unlabelled
            if is_audited and not unlabelled and not lake.findings_are_current:
                refresh(lake, engines, with_report=has_report(lake))
        return Repair(damaged, _losses(lake, counts) + left)


def _rows(lake: Lake, table: Table) -> int:
    return sum(file.rows for file in lake.files(table))


def _restore_manifest(storage: Storage) -> dict[str, str]:
    """Make an unreadable manifest readable, from an earlier commit or its spare. Return the fault, by file name."""
    try:
        read_manifest(storage)
        return {}
    except DamageError as error:
        fault = error.args[1]
    with locked(storage):
        # Without its journal, the manifest is that of an earlier commit, whose files are still there.
        delete_journal(storage)
        with suppress(DamageError):
            read_manifest(storage)
            return {JOURNAL: fault}
        spare = storage.read(SPARE)
        if not spare:
            raise StorageError(f"In {storage.location}, {fault}, and has no copy. Restore it, or scan into a new lake.")
        storage.write(MANIFEST, spare)
    return {MANIFEST: fault}


def _drop_damaged_vectors(lake: LakeWriter, damaged: dict[str, str]) -> list[str]:
    """Remove damaged sets of word vectors, add them to `damaged`, and return a message for the user on each."""
    faults = damaged_vectors(lake)
    if faults:
        lake.commit(vectors={name: each for name, each in lake.manifest.vectors.items() if name not in faults})
    damaged |= {f"vectors/{name}": fault for name, fault in faults.items()}
    return [f"The word vectors {name!r} are lost. `smallprint embed` trains them again." for name in faults]


def _mend_documents(lake: LakeWriter, damage: Damage, engines: Engines) -> bool:
    """Read lost documents again from their inputs, drop labels without a text, and return whether any changed."""
    was_replayed = replay(lake, engines)
    if not was_replayed and not {file.table for file in damage} & {DOCUMENTS.name, SEGMENTS.name, TEXTS.name}:
        return False
    if lake.files(CLEANED_DOCUMENTS):
        publish(engines, lake)
    edits = Edits(lake, engines)
    revise_documents(edits, strings([]))
    textless = lacking(lake.read(ANNOTATED, ["text_id"]), "text_id", lake.read(TEXTS, ["text_id"])["text_id"])
    edits.remove_rows(edits.files(*OF_TEXTS), "text_id", strings(textless["text_id"]))
    edits.commit(outdates_findings=True)
    return True


def _label_again(lake: LakeWriter, model: str | Path | None, engines: Engines) -> list[str]:
    """Annotate the texts that lost their labels, and return a message on each model that is not at hand.

    Only the very models that the lake names are used, so that a repair changes no result.
    """
    answer_questions(lake, engines)
    tasks_of, left, settings = defaultdict(list), [], settings_of(lake.manifest)
    for task, model_id in lake.manifest.models.items():
        if len(pending_texts(lake, (task,))):
            tasks_of[model_id].append(task)
    for model_id, tasks in tasks_of.items():
        about = msgspec.json.decode(lake.manifest.provenance[model_id])
        work = None
        with suppress(SmallprintError):
            name = model or settings.models.get(tasks[0], about["name"])
            work = Work.of(find_model(name), tasks, about.get("flow_method"), settings.srl_archive)
        if work and set(work.ids.values()) == {model_id}:
            annotate(lake, work, engines)
        else:
            left.append(
                f"Some texts lack the {' and '.join(tasks)} of {model_id}, which is not at hand. Repair again with "
                "--model and its folder, or run `smallprint annotate` and `smallprint audit` with today's model."
            )
    return left


def _losses(lake: Lake, before: dict[Table, int]) -> list[str]:
    """Return a message on each kind of row that the repair could not bring back. `before` has the earlier counts."""
    textless = len(lake.read(DOCUMENTS, ["reason"]).filter(pc.field("reason") == LOST))
    cause = "since their inputs are gone or have changed. Scan those again if you have them."
    losses = {
        f"documents are lost, {cause}": before[DOCUMENTS] - _rows(lake, DOCUMENTS),
        f"documents have lost their text and count as unreadable, {cause}": textless,
        "decisions are lost. Run `smallprint review` on their sheets again.": before[REVIEWS] - _rows(lake, REVIEWS),
    }
    return [f"{count:,} {what}" for what, count in losses.items() if count > 0]
