"""Questions: labels that a user defines by a few example sentences, in a TOML file."""

import re
import tomllib
from collections.abc import Collection
from datetime import date
from pathlib import Path

import msgspec

from smallprint.conf.errors import InputError
from smallprint.conf.label import FACTS, Id, Label, Labels, bundled_labels
from smallprint.conf.rules import QUESTIONS, Laws, Rule, Rules
from smallprint.conf.settings import Settings, pasting_fault

FEWEST_YES, FEWEST_NO = 4, 2
NONE = "none"
"""The value of `--questions` that removes a lake's questions."""
_SHAPE = "Each question is a table such as [biometrics], with `question`, and lists of sentences in `yes` and `no`."
_CAVEAT = "These are questions, and no law: a policy that does not say something owes nothing for that."


class Mark(Settings, frozen=True, kw_only=True):
    """A passage of a real policy, with a person's answer."""

    passage: str
    answer: bool


class Question(Settings, frozen=True, kw_only=True):
    """A question about a policy, with example sentences that answer it `yes` and `no`, and marked passages."""

    question: str
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()
    marked: tuple[Mark, ...] = ()


Questions = dict[str, Question]
"""Questions by their ids."""


def wording(sentence: str) -> str:
    """Return a sentence's words in lower case, so that sentences compare without case, spacing or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", sentence.casefold()))


def load_questions(path: str | Path) -> Questions:
    """Read and check a file of questions. The name `none` gives no questions."""
    return {} if path == NONE else parse_questions(question_text(path), path)


def question_text(path: str | Path) -> str:
    """Return the text of a file of questions, saved as UTF-8 or UTF-16."""
    try:
        content = Path(path).expanduser().read_bytes()
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the questions in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None


def parse_questions(text: str, path: str | Path) -> Questions:
    """Parse and check the text of a file of questions. `path` is only for error messages."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cure = pasting_fault(text, error) or _SHAPE
        raise InputError(f"{path} is not valid TOML: {error}. {cure}") from None
    if not tables:
        raise InputError(f"{path} has no question. {_SHAPE}")
    questions = {name: _checked(name, table, path) for name, table in tables.items()}
    if len({name.casefold() for name in questions}) < len(questions):
        raise InputError(f"In {path}, two questions have ids that differ only in case. Rename one.")
    refuse_taken_ids(questions, bundled_labels())
    return questions


def _checked(name: str, table: object, path: str | Path) -> Question:
    """Convert one TOML table to a question, refusing a bad id and too few or contradictory examples."""
    place = f"The question {name!r} in {path}"
    try:
        msgspec.convert(name, Id)
    except msgspec.ValidationError:
        raise InputError(f"{place} needs another id: a letter, and then letters, digits, _ and -.") from None
    try:
        question = msgspec.convert(table, Question)
    except msgspec.ValidationError as error:
        raise InputError(f"{place} is not valid: {str(error).replace('`$.', '`')}. {_SHAPE}") from None
    sentences = (question.question, *question.yes, *question.no, *(mark.passage for mark in question.marked))
    if wordless := [sentence for sentence in sentences if not re.search("[A-Za-z]", sentence)]:
        raise InputError(f"{place} has a sentence with no English word, {wordless[0]!r}. Write it out, or remove it.")
    yes, no = ({wording(each): each for each in side} for side in (question.yes, question.no))
    for side, found, fewest, advised in (("yes", yes, FEWEST_YES, 8), ("no", no, FEWEST_NO, 6)):
        if len(found) < fewest:
            raise InputError(
                f"{place} has too few examples: {len(found)} different in `{side}`. "
                f"Give at least {fewest}, and better about {advised}."
            )
    for mark in latest_marks(question):
        (yes if mark.answer else no).setdefault(wording(mark.passage), mark.passage)
    if both := [yes[key] for key in yes if key in no]:
        raise InputError(f"{place} has an example on both sides, `yes` and `no`: {both[0]!r}. Remove one.")
    return question


def latest_marks(question: Question) -> list[Mark]:
    """Return a question's marks, keeping only the last of those on one passage."""
    return list({wording(mark.passage): mark for mark in question.marked}.values())


def refuse_taken_ids(questions: Questions, labels: Collection[str]) -> None:
    """Raise InputError if a question has the id of a label or a fact, in any case."""
    taken = {name.casefold() for name in (*labels, *FACTS)}
    if clashes := [name for name in questions if name.casefold() in taken]:
        raise InputError(f"The question {clashes[0]!r} has the id of one of the model's labels. Give it another.")


def labels_of(questions: Questions) -> Labels:
    """Return each question as a label, so that rules and reports treat the two alike."""
    return {
        name: Label(id=name, title=each.question, definition=each.question, is_question=True)
        for name, each in questions.items()
    }


def with_questions(laws: Laws, questions: Questions) -> Laws:
    """Return the laws with the questions as one more rulebook, so that they get findings, trends and changes."""
    rules = tuple(
        Rule(
            mandate=name, title=each.question, requires=each.question, citation="Your question", in_force_from=date.min
        )
        for name, each in questions.items()
    )
    asked = [Rules(law=QUESTIONS, name="Your questions", caveat=_CAVEAT, protects=None, rules=rules)] if rules else []
    return Laws(laws=(*(each for each in laws if each.law != QUESTIONS), *asked))
