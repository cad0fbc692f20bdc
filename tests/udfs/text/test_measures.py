import pytest

from smallprint.conf.measures import load_measure_words
from smallprint.udfs.text.measures import measure, words_and_syllables
from smallprint.udfs.text.segment import Segment

SYLLABLES = {
    1: "we the share shared sales gdpr 30 called whole",
    2: "table uses cookie service delete shielded notice parties",
    3: "collected privacy services purposes personal disclosure",
    4: "information advertising applicable",
}


def text(*lines, kind="paragraph"):
    return [Segment(line, "", kind, number) for number, line in enumerate(lines)]


@pytest.mark.parametrize(("count", "words"), SYLLABLES.items())
def test_syllables_are_counted_from_spelling(count, words):
    each = words.split()
    assert {word: words_and_syllables(word.encode()) for word in each} == dict.fromkeys(each, (1, count))
    assert words_and_syllables(words.encode()) == (len(each), count * len(each))


def test_only_whole_sentences_count_for_the_grade_and_for_vagueness():
    prose = text("We MAY share personal information.", "We keep it as needed.", "Our mayor signs the notice.")
    around = text("Home", "Some of our products and services") + text("What can we do with it?", kind="heading")
    dialog = text("Cookies can often be turned off.", kind="dialog")
    grade = round(0.39 * 15 / 3 + 11.8 * 22 / 15 - 15.59, 1)
    assert measure(prose) == measure(around + prose + dialog) == (grade, 0.667, None)
    assert measure(around) == measure([]) == measure(text("私 たち は 収集 します.")) == (None, None, None)


def test_a_generator_needs_a_credit_or_several_phrases_and_not_just_its_name():
    phrases = [f"{phrase.upper()}." for phrase in load_measure_words().generators["WordPress"].phrases]
    assert measure(text(*phrases[:3])).generator == "WordPress"
    assert measure(text(*phrases[:2], "We run on WordPress and Shopify, and meet termly.")).generator is None
    assert measure(text("This privacy policy was created using Termly’s generator.")).generator == "Termly"
    assert measure(text(*phrases, kind="dialog")).generator is None
