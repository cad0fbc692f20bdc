import re

import pytest

from smallprint import SmallprintError
from smallprint.conf.label import bundled_labels
from smallprint.conf.rule_files import bundled_laws, load_laws, load_rules, refuse_misspelt_labels
from smallprint.conf.settings import FOLDER

HEAD = 'law = "house"\nname = "House rules"\ncitation = "Handbook"\nin_force_from = 2024-01-01\n'
RULE = '[[rules]]\nmandate = "retention"\n'


def test_bundled_laws_are_whole_and_accuse_nobody():
    laws = load_laws("all")
    assert [rules.law for rules in laws] == [law for law in bundled_laws() if law != "c3pa"]
    for rules in load_laws(bundled_laws()):
        assert rules.protects
        assert rules.unchecked
        for rule in rules.rules:
            assert rule.advice
            assert rule.sourced
            assert not rule.accepts_none or bundled_labels()[rule.mandate].denial
    for path in (FOLDER / "rulebooks").rglob("*.toml"):
        assert not re.search("complian|violat", path.read_text(), re.IGNORECASE)


def test_laws_are_named_in_any_mix_and_each_counts_once(tmp_path):
    (tmp_path / "a,b.toml").write_text(HEAD + RULE)
    laws = load_laws([" GDPR, us-va,", tmp_path / "a,b.toml", "us-states"])
    assert [rules.law for rules in laws][:4] == ["gdpr", "us-va", "house", "us-al"]
    assert len(laws) == 25
    assert load_laws(str(tmp_path / "a,b.toml")).id == load_rules(tmp_path / "a,b.toml").id


def test_a_file_extends_another_and_states_its_differences(tmp_path):
    (tmp_path / "base.toml").write_text(HEAD + RULE + 'section = "4"\ncondition = "it keeps any"\n')
    more = 'name = "Strict"\nextends = "base.toml"\ncitation = "Manual"\n' + RULE + "condition = false\n"
    (tmp_path / "Strict one.toml").write_bytes(b"\xef\xbb\xbf" + more.replace("\n", "\r\n").encode())
    rules = load_rules(tmp_path / "Strict one.toml")
    (rule,) = rules.rules
    assert (rules.law, rule.title, rule.citation, rule.condition) == ("strict-one", "Retention", "Manual 4", None)
    assert rules.protects is None


def test_a_file_of_the_first_format_is_a_variant_of_c3pa(tmp_path):
    entry = 'mandate = "L1"\ntitle = "Date"\nrequires = "Show it"\ncitation = "130"\nin_force_from = 2020-01-01\n'
    (tmp_path / "mine.toml").write_text(f'name = "Mine"\ncaveat = "None"\n[[rules]]\n{entry}')
    rules = load_rules(tmp_path / "mine.toml")
    assert (rules.law, rules.protects, rules.counts_any_region, rules.rules[0].yearly) == ("mine", "us-ca", True, True)


def test_a_file_that_added_to_the_twelve_keeps_its_own_rules(tmp_path):
    own = '[[rules]]\nmandate = "recipients"\nsection = "4"\n[[rules]]\nmandate = "L5"\ntitle = "Erasure"\n'
    (tmp_path / "mine.toml").write_text(f'{HEAD}extends = "ccpa"\ndrops = ["L10"]\n{own}')
    rules = {rule.mandate: rule for rule in load_rules(tmp_path / "mine.toml").rules}
    added = rules["recipients"]
    assert (added.citation, added.in_force_from.year, added.condition, added.amendments) == (
        "Handbook 4",
        2024,
        None,
        (),
    )
    assert (rules["L5"].title, "1798.105" in rules["L5"].citation, "L10" in rules) == ("Erasure", True, False)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEAD, ["no requirement", "[[rules]]"]),
        (HEAD + RULE + "accept_none = true", ["retention", "Did you mean accepts_none?"]),
        (HEAD + RULE + 'in_force_from = "1/1/2024"', ["retention", "in_force_from", "2024-07-01"]),
        (HEAD + RULE + 'sourced = "well"', ["retention", "secondary"]),
        (HEAD + RULE + "section = 4.5", ["retention", "section", "quotes"]),
        (HEAD + RULE + 'condition = { txet = "it does" }', ["retention", "Did you mean text?"]),
        (HEAD + RULE + 'condition = { text = "it does", shown_by = ["sell"] }', ["retention", "Did you mean sells?"]),
        (HEAD + RULE + "amendments = [{ in_force_from = 2020-01-01 }]", ["retention", "by date"]),
        (HEAD + RULE + RULE, ["two rules for retention"]),
        (HEAD + RULE + '[[rules]]\ntitle = "A"', ["Rule 2", "mandate ="]),
        (HEAD + RULE.replace("retention", "retenton"), ["retenton", "Did you mean retention?"]),
        (HEAD + RULE.replace("retention", "retenton") + 'title = "A"', ["retenton", "Did you mean retention?"]),
        (HEAD.replace("citation", "#") + RULE, ["retention", "citation", "Add it"]),
        (HEAD + 'protects = "virginia"\n' + RULE, ["virginia", "us-va"]),
        (HEAD + 'extends = "gpdr"\n', ["mine.toml", "gpdr", "Did you mean gdpr?"]),
        (HEAD + 'extends = "mine.toml"\n', ["extends itself"]),
        (HEAD + 'extends = "gdpr"\ndrops = ["appeal"]', ["appeal", "drops"]),
        (HEAD + "[[rules]", ["mine.toml", "line 5"]),
    ],
)
def test_a_mistake_names_the_entry_and_the_cure(tmp_path, content, words):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(SmallprintError) as raised:
        refuse_misspelt_labels(load_laws(tmp_path / "mine.toml"), bundled_labels())
    assert [word for word in words if word not in str(raised.value)] == []


def test_two_laws_cannot_share_an_id(tmp_path):
    (tmp_path / "mine.toml").write_text(HEAD.replace("house", "gdpr") + RULE)
    with pytest.raises(SmallprintError, match="another `law`"):
        load_laws(["gdpr", tmp_path / "mine.toml"])
