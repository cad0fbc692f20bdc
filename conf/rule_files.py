"""Reads rule files. A file may extend another and leave much to defaults; a loaded rulebook has every field."""

import re
import tomllib
from collections.abc import Collection, Sequence
from datetime import date
from difflib import get_close_matches
from fnmatch import filter as matching
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from smallprint.conf.concern import ConcernRule, Criterion, Sourced
from smallprint.conf.errors import InputError
from smallprint.conf.label import Id, Labels, bundled_labels
from smallprint.conf.region import load_regions
from smallprint.conf.rules import DEFAULT, QUESTIONS, Amendment, Condition, LawId, LawNames, Laws, Rule, Rules
from smallprint.conf.settings import FOLDER, Settings, pasting_fault
from smallprint.conf.term import Clue, Term, bundled_terms
from smallprint.conf.topic import load_topics

Entry = dict[str, Any]
"""A TOML table as it was written, before it is checked."""
T = TypeVar("T")
_BUNDLED = FOLDER / "rulebooks"
_SHARED = _BUNDLED / "shared"
_CAVEAT = "These rules are research notes, not legal advice."
_KEYS_OF_EVERY_RULE = ("citation", "in_force_from", "sourced")
_ADDED_TO_CCPA = ("sources", "purposes", "recipients")
"""`ccpa` once lacked these, so a file that extends it may have whole rules of its own for them."""


class _File(Settings, frozen=True, kw_only=True):
    """The top-level keys of a rule file. docs/findings.md explains each."""

    law: LawId | None = None
    name: str
    caveat: str = _CAVEAT
    protects: str | None = None
    counts_any_region: bool = False
    extends: str | None = None
    drops: tuple[Id, ...] = ()
    citation: str | None = None
    in_force_from: date | None = None
    sourced: Sourced | None = None
    unchecked: tuple[str, ...] = ()
    rules: tuple[Entry, ...] = ()
    concerns: tuple[Entry, ...] = ()
    terms: tuple[Entry, ...] = ()


def bundled_laws() -> list[str]:
    """Return the names of the rulebooks that ship in `rulebooks/`."""
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


@cache
def law_groups() -> dict[str, list[str]]:
    """Map each name that stands for several laws, such as `us-states`, to those laws."""
    return {
        name: [law for law in matching(bundled_laws(), group["pattern"]) if law not in group.get("without", ())]
        for name, group in _read(_SHARED / "groups.toml").items()
    }


def load_laws(given: LawNames = DEFAULT, questions: Labels | None = None) -> Laws:
    """Load laws by name, group or path: from a list, or one string with commas. Rules may name `questions` too."""
    laws: dict[str, Rules] = {}
    for name in _names(given):
        rules = load_rules(name, questions)
        if laws.setdefault(rules.law, rules) != rules:
            raise InputError(f"Two rulebooks have the id {rules.law!r}. Give one of them another `law` at its top.")
    if not laws:
        raise InputError("No law was named. `smallprint rules` lists them.")
    return Laws(laws=tuple(laws.values()))


def _names(given: LawNames) -> list[str | Path]:
    """Return each law's name or path on its own, with lists, commas and groups expanded."""
    if isinstance(given, Path):
        return [given]
    if not isinstance(given, str):
        return [name for each in given for name in _names(each)]
    parts = [given] if "," not in given or Path(given[:255]).is_file() else given.split(",")
    return [name for part in parts if part.strip() for name in law_groups().get(part.strip().lower(), [part.strip()])]


def load_rules(name_or_path: str | Path = DEFAULT, questions: Labels | None = None) -> Rules:
    path = _find(name_or_path, Path())
    written = _extended(path, ())
    # A file that names neither its law nor whom that protects is of the first format: a variant of `c3pa`.
    is_first_format = not {"law", "protects"} & set(written)
    file = _converted(written, _File, str(path))
    if file.protects and file.protects not in load_regions():
        raise InputError(f"In {path}, `protects` is {file.protects!r}. Give one of: {', '.join(load_regions())}.")
    if (file.law or _id_from_name(path)) == QUESTIONS:
        raise InputError(f"In {path}, the id {QUESTIONS!r} is taken. Give the rulebook another `law` at its top.")
    if not file.rules:
        raise InputError(f"{path} has no requirement. Add a [[rules]] entry with a `mandate`.")
    defaults = {key: written[key] for key in _KEYS_OF_EVERY_RULE if key in written} | {"yearly": is_first_format}
    region = {} if is_first_format else {"protects": file.protects, "counts_any_region": file.counts_any_region}
    labels = bundled_labels() | (questions or {})
    terms = _own_terms(file, path)
    return Rules(
        law=file.law or _id_from_name(path),
        name=file.name,
        caveat=file.caveat,
        unchecked=file.unchecked,
        rules=tuple(
            _rule(entry, defaults, labels, f"The rule for {entry['mandate']} in {path}") for entry in file.rules
        ),
        concerns=tuple(_concern(entry, file, terms, path) for entry in file.concerns),
        terms=tuple(terms.values()),
        **region,  # type: ignore[arg-type]
    )


def _id_from_name(path: Path) -> str:
    """Return the id of a law whose file gives none: the file's name, in lower case."""
    return re.sub(r"[^a-z0-9_]+", "-", path.stem.lower()).strip("-_") or "rules"


def _find(name_or_path: str | Path, folder: Path) -> Path:
    """Return the file of a bundled law, or of a path relative to `folder`."""
    name = str(name_or_path)
    if name.lower() in bundled_laws() and not isinstance(name_or_path, Path):
        return _BUNDLED / f"{name.lower()}.toml"
    if (folder / name).exists():
        return folder / name
    if name in bundled_laws():
        return _BUNDLED / f"{name}.toml"
    known = [*bundled_laws(), *law_groups()]
    raise InputError(
        f"{name} is neither a law nor a file.{_suggestion(name, known)} Give a TOML file or one of: {', '.join(known)}."
    )


def _read(path: Path) -> Entry:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.json.decode(text, type=Entry) if path.suffix == ".json" else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a TOML file, or a law's name.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.DecodeError) as error:
        cure = pasting_fault(text, error) or "docs/findings.md shows a rule file."
        raise InputError(f"{path} is not valid: {error}. {cure}") from None


def _extended(path: Path, extending: tuple[Path, ...]) -> Entry:
    """Return a file's keys and rules, merged over those of the file that it extends.

    `extending` holds the files that led to this one, so that a cycle is refused.
    """
    if path.resolve() in extending:
        raise InputError(f"{path} extends itself. Take out one `extends`.")
    written = _read(path)
    file = _converted(written, _File, str(path))
    base: Entry = {}
    if file.extends:
        core = _SHARED / f"{file.extends}.toml"
        try:
            parent = core if core in _SHARED.glob("*-core.toml") else _find(file.extends, path.parent)
        except InputError as error:
            raise InputError(f"In {path}, `extends` is wrong. {error}") from None
        base = _extended(parent, (*extending, path.resolve()))
        if "law" in base:
            base["law"] = _id_from_name(path)
    entries = {entry["mandate"]: entry for entry in base.get("rules", ())}
    concerns = _by_case(base.get("concerns", ()), path)
    for name in file.drops:
        cases = [concerns.pop(key) for key in list(concerns) if key[0] == name]
        if not entries.pop(name, None) and not cases:
            raise InputError(f"{path} drops {name}, which it does not inherit. Take it out of `drops`.")
    for mandate, entry in _by_mandate(file.rules, path).items():
        is_whole = {"citation", "in_force_from"} <= {*written, *entry}
        replaces = is_whole and mandate in _ADDED_TO_CCPA and (file.extends or "").lower() == "ccpa"
        entries[mandate] = entry if replaces else entries.get(mandate, {}) | entry
    for key, entry in _by_case(file.concerns, path).items():
        concerns[key] = concerns.get(key, {}) | entry
    added = {key: [*base.get(key, ()), *written.get(key, ())] for key in ("unchecked", "terms")}
    return base | written | added | {"rules": list(entries.values()), "concerns": list(concerns.values())}


def _by_case(entries: Sequence[Entry], path: Path) -> dict[tuple[str, str], Entry]:
    """Map each concern's id and case to its [[concerns]] entry, refusing an entry with no id and a case with two."""
    found: dict[tuple[str, str], Entry] = {}
    for number, entry in enumerate(entries, 1):
        concern, case = entry.get("concern"), str(entry.get("case", ""))
        if not isinstance(concern, str):
            raise InputError(f'Concern {number} in {path} has no id. Add one, such as concern = "slow_response".')
        if found.setdefault((concern, case), entry) is not entry:
            raise InputError(f"{path} has two entries for {concern}. Give each a `case` of its own.")
    return found


def _by_mandate(entries: tuple[Entry, ...], path: Path) -> dict[str, Entry]:
    """Map each label to its [[rules]] entry, refusing an entry with no label and a label with two."""
    found: dict[str, Entry] = {}
    for number, entry in enumerate(entries, 1):
        mandate = entry.get("mandate")
        if not isinstance(mandate, str):
            raise InputError(f'Rule {number} in {path} names no label. Add one, such as mandate = "retention".')
        if mandate in found:
            raise InputError(f"{path} has two rules for {mandate}. Keep one, and give its `amendments` for versions.")
        found[mandate] = entry
    return found


@cache
def _usual(name: str) -> Entry:
    """Return the defaults of each bundled label's rule (`wording`), or of each bundled concern (`concerns`)."""
    return _read(_SHARED / f"{name}.toml")


def _own_terms(file: _File, path: Path) -> dict[str, Term]:
    """Return the terms that a file defines, by id. One replaces an inherited one, but none a bundled one."""
    terms = [_converted(entry, Term, f"The term {entry.get('id', '')} in {path}") for entry in file.terms]
    if taken := [term.id for term in terms if term.id in bundled_terms()]:
        raise InputError(f"In {path}, the term {taken[0]} has the id of a bundled one. Give it another.")
    return {term.id: term for term in terms}


def _concern(entry: Entry, file: _File, own_terms: dict[str, Term], path: Path) -> ConcernRule:
    """Build a checked case of a concern. With neither a `citation` nor a `section`, it cites the law by name."""
    place, terms = f"The concern {entry['concern']} in {path}", bundled_terms() | own_terms
    of_file = {"citation": file.name, "in_force_from": file.in_force_from, "sourced": file.sourced}
    fields = {key: value for key, value in of_file.items() if value} | _usual("concerns").get(entry["concern"], {})
    fields |= entry
    if section := fields.pop("section", ""):
        fields["citation"] = f"{entry.get('citation') or file.citation or ''} {section}".strip()
    rule = _converted(fields, ConcernRule, place)
    for test in (each for each in (*rule.when, *rule.unless) if each.term):
        if not (term := terms.get(str(test.term))):
            hint = _suggestion(str(test.term), terms) or f" The terms are: {', '.join(terms)}."
            raise InputError(f"{place} tests {test.term}, which is no term.{hint}")
        if test.above is not None and term.type != "number":
            raise InputError(f"{place} asks whether {term.id} is above a number, but it is a {term.type}. Use `has`.")
        values = [clue.value for clue in term.clues if clue.value]
        unknown = {*test.has, *test.lacks} - {*values}
        if unknown and (term.type == "flag" or len(values) == len(term.clues)):
            known = ", ".join(dict.fromkeys(values)) or "none, so name the term alone"
            raise InputError(f"{place} tests {term.id} for {min(unknown)!r}. The values that it can test for: {known}.")
    return rule


def _rule(entry: Entry, defaults: Entry, labels: Labels, place: str) -> Rule:
    """Build a checked rule from its entry and the defaults. `place` names the entry in error messages."""
    mandate, label = entry["mandate"], labels.get(entry["mandate"])
    if not label and "title" not in entry:
        hint = _suggestion(mandate, labels)
        raise InputError(
            f"{place} names no bundled label.{hint} For a label of your own, add a `title` or give --questions."
        )
    title = entry.get("title") or (label and label.title)
    fields = defaults | {"title": title, "requires": title} | _usual("wording").get(mandate, {}) | entry
    section = fields.pop("section", "")
    if not isinstance(section, str):
        raise InputError(f"{place} has a `section` that is no text. Put it in quotes.")
    if section:
        fields["citation"] = f"{fields.get('citation', '')} {section}".strip()
    if fields.get("condition") is False:
        del fields["condition"]
    if isinstance(fields.get("condition"), str):
        fields["condition"] = {"text": fields["condition"]}
    if not fields.get("accepts_none"):
        fields.pop("exception", None)
    rule = _converted(fields, Rule, place)
    days = [rule.in_force_from, *(amendment.in_force_from for amendment in rule.amendments)]
    if days != sorted(days):
        raise InputError(f"{place} has amendments out of order. List them by date, none before `in_force_from`.")
    return rule


def _converted(fields: Entry, kind: type[T], place: str) -> T:
    """Convert a table to `kind`, or raise an InputError that says what is wrong at `place` and how to mend it."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        fault = str(error).replace("`$.", "`").replace("Object contains", "It has an").replace("Object m", "It is m")
        raise InputError(f"{place} is not valid: {fault}. {_cure(fault, kind)}") from None


def _cure(fault: str, kind: type) -> str:
    """Return advice for a user whose table of type `kind` gave this validation error."""
    if unknown := re.search(r"unknown field `(.*?)`", fault):
        where = fault.partition(" - at ")[2]
        parts = {
            "clues": Clue,
            "condition`": Condition,
            "amendments": Amendment,
            "when": Criterion,
            "unless": Criterion,
        }
        inner = next((part for key, part in parts.items() if key in where), kind)
        keys = [field.name for field in msgspec.structs.fields(inner)]
        return f"{_suggestion(unknown[1], keys)} The keys are: {', '.join(keys)}.".strip()
    if "missing required" in fault:
        return "Add it."
    if re.search(r"\bdate\b", fault):
        return "Write a date as 2024-07-01."
    if "enum" in fault and "sourced" in fault:
        return "Give read, secondary or memory."
    if "regex" in fault:
        return "An id has only letters, digits, _ and -. A law's is in lower case."
    return "docs/findings.md shows each key."


def _suggestion(word: str, known: Collection[str], cutoff: float = 0.6) -> str:
    """Return " Did you mean X?" for the known word that is closest to a misspelt one, or nothing if none is close."""
    by_lower_case = {each.lower(): each for each in known}
    close = get_close_matches(word.lower(), by_lower_case, 1, cutoff)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""


def refuse_misspelt_labels(laws: Laws, labels: Labels) -> None:
    """Raise InputError if a rule or condition names what looks like a misspelling of one of the model's `labels`.

    A label that the model merely lacks is no error: its requirement is not assessed.
    """
    known = {*labels, *bundled_labels()}
    topics = {*load_topics(), *bundled_labels(), *(label.topic for label in labels.values())}
    topics |= {clue.topic for term in bundled_terms().values() for clue in term.clues}
    for rules in laws:
        clues = [clue for term in rules.terms for clue in term.clues]
        named = [topic for clue in clues for topic in (clue.topic, *clue.beside, *clue.within, *clue.unless)]
        named += [topic for case in rules.concerns for test in (*case.when, *case.unless) for topic in test.topics]
        if unknown := [topic for topic in named if topic not in topics]:
            raise InputError(
                f"A term or concern in {rules.law} names {unknown[0]}, which is no topic."
                f"{_suggestion(unknown[0], topics)} A question's topic is question.ID, and needs --questions."
            )
        for rule in rules.rules:
            place = f"The rule for {rule.mandate} in {rules.law}"
            hint = "" if rule.mandate in known else _suggestion(rule.mandate, known, 0.8)
            if hint:
                raise InputError(f"{place} names no label of the model.{hint} Correct it, or give another --model.")
            conditions = [each.condition for each in rule.versions if each.condition]
            for name in (name for condition in conditions for name in condition.shown_by):
                hint = "" if name in known or name in load_topics() else _suggestion(name, [*known, *load_topics()])
                if hint:
                    raise InputError(f"{place} has a condition shown by {name}, which is no label.{hint}")
