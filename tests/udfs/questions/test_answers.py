"""What the bundled weights make of a question's examples."""

import msgspec
import pytest

from smallprint.conf.questions import Mark, parse_questions
from smallprint.models import stances
from smallprint.models.folder import WEIGHTS
from smallprint.models.identity import digest
from smallprint.udfs.questions.asker import answers
from smallprint.udfs.questions.claims import stance_reading
from smallprint.udfs.questions.encoder import weights
from smallprint.udfs.questions.scorer import SCORER, bundled_scorer
from smallprint.udfs.text.segment import Segment
from tests.policies import ASKED, TEXT, cleaned

QUESTIONS = parse_questions(ASKED, "asked")
FILLER = "to run our business, to answer your questions, to send you offers, to prevent fraud, to keep our records, "


def quote(more, questions=QUESTIONS):
    segments = cleaned("".join(f"<p>{line}</p>" for line in TEXT.split("\n\n")) + more).segments
    (answer,) = answers(questions, segments)
    assert (answer.score > 0.5) == bool(answer.evidence)
    return segments[answer.evidence[0]].text if answer.evidence else None


@pytest.mark.parametrize(
    ("more", "quoted"),
    [
        ("<p>Your chats may be used to train our neural networks and AI.</p>", "Your chats"),
        (f"<p>We use your data {FILLER}to train our machine learning models, {FILLER}and so on.</p>", "We use"),
        ("<p>We use your content to:</p><ul><li>fix bugs</li><li>train our AI models</li></ul>", "train our"),
        ("<p>We do not use your content to:</p><ul><li>fix bugs</li><li>train our AI models</li></ul>", None),
        ("<p>We will never use your messages to train our machine learning models.</p>", None),
        ("<p>We train our staff to keep your data safe.</p>", None),
        ("<table><tr><td>We use data to train AI models</td><td>Yes</td></tr></table>", "We use data"),
        ("<table><tr><td>We use data to train AI models</td><td>No</td></tr></table>", None),
        ("", None),
    ],
)
def test_admissions_count_and_denials_and_near_misses_do_not(more, quoted):
    found = quote(more)
    assert (found and found[: len(quoted or "")]) == quoted


def test_marks_carry_over_to_passages_like_them():
    vendors = "Our {} may use your data to train their own AI models."
    marks = [Mark(passage=vendors.format(who), answer=False) for who in ("vendors", "partners", "advertisers")]
    marks += [Mark(passage=f"We use your {what} to train our AI models.", answer=True) for what in ("posts", "voice")]
    marked = {name: msgspec.structs.replace(each, marked=tuple(marks)) for name, each in QUESTIONS.items()}
    unseen = f"<p>{vendors.format('suppliers')}</p>"
    assert quote(unseen) and not quote(unseen, marked)
    assert quote("<p>We use your photos to train our AI models.</p>", marked)


@pytest.mark.parametrize("segments", [[], [Segment("…", "", "paragraph", 0)], [Segment(ASKED, "", "dialog", 0)]])
def test_a_text_with_nothing_to_read_says_no(segments):
    assert answers(QUESTIONS, segments)[0][:3] == ("trains_ai", 0, [])


@pytest.mark.parametrize(
    ("text", "is_denial"),
    [
        ("We don’t collect fingerprints.", True),
        ("Fingerprints are never collected.", True),
        ("We collect data including but not limited to fingerprints.", False),
        ("If you do not have a password, we take fingerprints.", False),
        ("Telephone calls are not recorded.", True),
        ("We run no contests or prize draws.", True),
        ("Telephone calls may be recorded.", False),
    ],
)
def test_the_stance_model_shows_a_denial_on_any_topic(text, is_denial):
    assert (bundled_scorer().claims(stance_reading(text)[None]).denies[0] > 0.5) == is_denial


def test_the_scorer_was_fitted_to_the_bundled_stance_encoder():
    """If this fails, run `smallprint train question-scorer`."""
    assert weights(SCORER)["stance_encoder"] == digest(stances.FOLDER / WEIGHTS)
