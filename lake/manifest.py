"""The manifest says what a lake holds. Replacing it, or adding to its journal, commits to many tables at once."""

import time

import msgspec

from smallprint.conf.errors import DamageError, StorageError
from smallprint.conf.history import History
from smallprint.conf.label import Label, Labels, released_labels
from smallprint.conf.lake_settings import LakeSettings
from smallprint.conf.questions import Question, Questions, labels_of
from smallprint.conf.rule_files import load_laws
from smallprint.conf.rules import Laws, Rules
from smallprint.conf.settings import Reading
from smallprint.lake.files import DataFile
from smallprint.lake.storage import MANIFEST, Storage

FORMAT = 3
QUESTION_TASK = "question-"
"""Each question is a task, named by this and its id."""
JOURNAL = "_journal"
SPARE = "_lake.spare.json"
"""The manifest as the last run left it."""


class Activity(msgspec.Struct, frozen=True, kw_only=True):
    """The progress of the latest stage, which `status` shows."""

    stage: str
    unit: str
    total: int
    shards: int
    started: float
    updated: float
    done: int = 0
    shards_done: int = 0
    logs: str | None = None

    def after(self, done: int) -> "Activity":
        """Return the progress after one more shard, of `done` units.

        A shard that was split counts twice, so the units decide when all shards are done.
        """
        done += self.done
        shards_done = self.shards if done >= self.total else min(self.shards_done + 1, self.shards - 1)
        return msgspec.structs.replace(self, done=done, shards_done=shards_done, updated=time.time())


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The content of `_lake.json`: the committed files, and the models, rules and settings behind them."""

    format: int = FORMAT
    files: tuple[DataFile, ...] = ()
    settings: LakeSettings | None = None
    """What a run uses for the options that it omits. Read them with `settings_of`, since earlier releases left none."""
    models: dict[str, str] = msgspec.field(default_factory=dict)
    """The current model of each task."""
    vectors: dict[str, str] = msgspec.field(default_factory=dict)
    """The id of each named set of word vectors."""
    rules: str | None = None
    """The current rules."""
    cleaning: str | None = None
    """The settings of the shards that `clean` has not merged yet."""
    revision: int = 0
    """Rises whenever documents or model output change."""
    audited: tuple[int, str] | None = None
    """The revision that `findings` was made from, and a hash of how."""
    audit_basis: dict[str, str] | None = None
    """The version, weights and word lists behind that audit. Other stages have theirs in `provenance`."""
    history: History = msgspec.field(default_factory=History)
    """The settings of that audit, and the panel that it chose."""
    panel_is_given: bool = False
    auditing: str | None = None
    """A hash of all that the pending shards of an unfinished audit rest on."""
    provenance: dict[str, msgspec.Raw] = msgspec.field(default_factory=dict)
    """What each id in a `settings`, `model` or `rules` column stands for."""
    activity: Activity | None = None
    """Of the latest stage that had shards to do."""
    journal: str | None = None
    """Names the entries that continue this manifest, while a run is going or after it was killed."""

    @property
    def model(self) -> str | None:
        """The id of the model whose labels the findings rest on."""
        return self.models.get("mandates")

    def reading(self, settings: str) -> Reading:
        """Return the options, all but the date, that an id in a `settings` column stands for."""
        return msgspec.convert(msgspec.json.decode(self.provenance[settings])["reading"], Reading)

    @property
    def questions(self) -> Questions:
        return {
            task.removeprefix(QUESTION_TASK): msgspec.json.decode(self.provenance[model], type=_Asked).question
            for task, model in self.question_models.items()
        }

    @property
    def question_models(self) -> dict[str, str]:
        """The id of each question's classifier, by the question's task."""
        return {task: model for task, model in self.models.items() if task.startswith(QUESTION_TASK)}

    @property
    def labels(self) -> Labels:
        """The labels of the current model, and one for each question."""
        return self._labels_of_model() | labels_of(self.questions)

    def _labels_of_model(self) -> Labels:
        about = msgspec.json.decode(self.provenance[self.model]) if self.model else {}
        if not about.get("labels"):
            return released_labels()
        return {label.id: label for label in msgspec.convert(about["labels"], list[Label])}

    @property
    def laws(self) -> Laws:
        """Those that findings rest on, as they were at the audit. Before one, the default."""
        if not self.rules:
            return load_laws()
        stored = msgspec.json.decode(self.provenance[self.rules])
        return msgspec.convert(stored, Laws) if "laws" in stored else Laws(laws=(msgspec.convert(stored, Rules),))


class _Asked(msgspec.Struct):
    question: Question


class _Version(msgspec.Struct):
    format: int


def _decoded(storage: Storage, content: bytes) -> Manifest:
    try:
        found = msgspec.json.decode(content, type=_Version).format
        if found > FORMAT:
            raise StorageError(f"The lake at {storage.location} has format {found}: upgrade smallprint to open it.")
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise DamageError(storage.location, f"{MANIFEST} cannot be read ({error})") from None


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A commit that only adds and removes files, so that a shard's cost does not grow with the lake."""

    add: tuple[DataFile, ...] = ()
    remove: frozenset[str] = frozenset()
    outdates_findings: bool = False
    activity: Activity | None = None

    def applied_to(self, manifest: Manifest) -> Manifest:
        kept = tuple(file for file in manifest.files if file.name not in self.remove) if self.remove else manifest.files
        return msgspec.structs.replace(
            manifest,
            files=kept + self.add,
            revision=manifest.revision + self.outdates_findings,
            activity=self.activity or manifest.activity,
        )


def entry_name(manifest: Manifest, number: int) -> str:
    return f"{JOURNAL}/{manifest.journal}-{number}.json"


class JournalReader:
    """Reads the manifest with its journal applied, and on a later call fetches only the new entries."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._state: tuple[bytes, Manifest, int] | None = None

    def read(self) -> Manifest | None:
        content = self._storage.read(MANIFEST)
        if content is None:
            if self._storage.size(SPARE):
                raise DamageError(self._storage.location, f"{MANIFEST} is missing")
            return None
        state = self._state
        if not state or state[0] != content:
            state = content, _decoded(self._storage, content), 0
        _, manifest, count = state
        while manifest.journal and (entry := self._entry(entry_name(manifest, count))):
            manifest = entry.applied_to(manifest)
            count += 1
        self._state = content, manifest, count
        return manifest

    def _entry(self, name: str) -> Entry | None:
        content = self._storage.read(name)
        try:
            return None if content is None else msgspec.json.decode(content, type=Entry)
        except msgspec.DecodeError as error:
            raise DamageError(self._storage.location, f"{name} cannot be read ({error})") from None


def read_manifest(storage: Storage) -> Manifest | None:
    """Return the manifest with its journal applied, or None where there is no lake."""
    return JournalReader(storage).read()
