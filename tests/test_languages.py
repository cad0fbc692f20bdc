"""Policies in German, French and Italian, from the page to findings and changes. The policies are fictional."""

import pytest

import smallprint
from smallprint.conf.language import LANGUAGES, readable_languages
from smallprint.jobs.clean import shards
from smallprint.udfs.crawl.links import links_of
from smallprint.udfs.text.language_forms import dates_in_language, sentence_forms
from smallprint.udfs.text.segment import sentences
from tests.in_process import in_process  # noqa: F401
from tests.policies import TEXT, cleaned

DELETE = "Sie können jederzeit verlangen, dass wir Ihre Daten löschen."
COMPLAIN = "Sie haben das Recht, sich bei einer Aufsichtsbehörde über uns zu beschweren."
GERMAN = f"""Datenschutzerklärung

Stand: 3. März 2024

Wenn Sie bei uns Marmelade bestellen, erheben wir Ihren Namen, Ihre Anschrift und Ihre E-Mail-Adresse. Wir verwenden \
diese Daten, um Ihre Bestellung abzuwickeln. Rechtsgrundlage ist Art. 6 Abs. 1 lit. b DSGVO. Wir geben Ihre Anschrift \
an das Versandunternehmen weiter. Wir speichern Ihre Daten für zehn Jahre nach dem Kauf.

Ihre Rechte

Sie haben das Recht auf Auskunft über die Daten, die wir von Ihnen haben. {DELETE}

{COMPLAIN} Eine automatisierte Entscheidungsfindung findet bei uns nicht statt.

Bei Fragen zum Datenschutz schreiben Sie bitte an datenschutz@marmelade.example.
"""
FRENCH = """Politique de confidentialité

Dernière mise à jour : 03/03/2024

Lorsque vous commandez nos confitures, nous collectons votre nom, votre adresse et votre e-mail. Nous utilisons ces \
données pour traiter votre commande. Le traitement est fondé sur l'exécution du contrat. Vos données sont transmises \
à nos transporteurs. Nous conservons vos données pendant dix ans après l'achat.

Vos droits

Vous disposez d'un droit d'accès et d'effacement de vos données. Vous pouvez déposer une plainte auprès de la CNIL.

Pour toute question sur vos données, écrivez-nous à dpo@confiture.example.
"""
ITALIAN = """Informativa privacy

Ultimo aggiornamento: 3 marzo 2024

Quando ordini le nostre marmellate, raccogliamo il tuo nome, il tuo indirizzo e la tua email. Utilizziamo questi dati \
per evadere il tuo ordine. La base giuridica del trattamento è l'esecuzione del contratto. I dati sono comunicati ai \
corrieri che consegnano la merce. Conserviamo i dati per dieci anni dopo l'acquisto.

I tuoi diritti

Hai il diritto di accedere ai tuoi dati e di chiederne la cancellazione. Puoi sempre proporre reclamo al Garante per \
la protezione dei dati personali.

Per domande sui tuoi dati puoi scrivere a privacy@marmellata.example.
"""
TERMS_OF_SALE = """Allgemeine Geschäftsbedingungen

Der Vertrag kommt zustande, sobald wir die Ware an Sie versenden. Alle Preise enthalten die gesetzliche Mehrwertsteuer \
und gelten ab Lager. Die Ware bleibt bis zur vollständigen Zahlung in unserem Eigentum. Sie können den Vertrag binnen \
vierzehn Tagen ohne Angabe von Gründen widerrufen. Für Mängel der Ware haften wir nach den gesetzlichen Vorschriften.
"""


def checked(tmp_path, text, **options):
    path = tmp_path / "policy.txt"
    path.write_text(text)
    (result,) = smallprint.check(path, model="fast", **{"rules": "gdpr"} | options)
    return result


def verdicts(result):
    return {each["mandate"]: each["verdict"] for each in result["findings"]}


@pytest.mark.parametrize(("code", "text"), [("de", GERMAN), ("fr", FRENCH), ("it", ITALIAN)], ids=["de", "fr", "it"])
def test_a_policy_is_judged_under_the_gdpr_in_its_own_language(tmp_path, code, text):
    result = checked(tmp_path, text)
    assert (result["status"], result["language"], result["last_updated"]) == ("ok", code, "2024-03-03")
    made = ["L4", "purposes", "legal_basis", "recipients", "retention", "L7", "L5", "complaint", "contact"]
    expected = dict.fromkeys(made, "found") | dict.fromkeys(["L6", "restrict"], "not_found")
    assert {label: verdicts(result)[label] for label in expected} == expected
    assert "not_assessed" not in verdicts(result).values()


def test_what_is_not_read_in_a_language_is_never_absent(tmp_path):
    result = checked(tmp_path, GERMAN, rules="ccpa")
    assert set(verdicts(result).values()) == {"found", "not_assessed"}
    assert all("German" in each["reason"] for each in result["findings"] if each["verdict"] == "not_assessed")
    assert result["terms"]["gpc"]["value"] == "not_assessed"
    assert (result["facts"]["sells"], result["facts"]["reading_grade"]) == (None, None)
    assert result["concerns"] == result["sharing"] == result["third_parties"] == []


def test_a_disclosure_that_is_often_missed_is_never_a_gap(tmp_path):
    result = checked(tmp_path, GERMAN.replace("Wir geben Ihre Anschrift an das Versandunternehmen weiter. ", ""))
    recipients = next(each for each in result["findings"] if each["mandate"] == "recipients")
    assert recipients["verdict"] == "not_assessed"
    assert "too often missed" in recipients["reason"]


def test_a_refusal_is_a_gap_and_a_concern_and_a_denial_is_neither(tmp_path):
    refusal = "Ein Recht auf Löschung Ihrer Daten besteht bei uns nicht."
    result = checked(tmp_path, GERMAN.replace(DELETE, refusal))
    erasure = next(each for each in result["findings"] if each["mandate"] == "L5")
    assert (erasure["verdict"], erasure["quote"]) == ("not_found", refusal)
    assert [each["concern"] for each in result["concerns"]] == ["right_refused"]
    assert verdicts(result)["profiling"] == "stated_none"


def test_a_right_for_californians_is_not_granted_to_europeans(tmp_path):
    limited = "Wenn Sie in Kalifornien wohnen, können Sie die Löschung Ihrer Daten verlangen."
    assert verdicts(checked(tmp_path, GERMAN.replace(DELETE, limited)))["L5"] == "other_region"


def test_terms_of_sale_are_no_policy():
    assert cleaned(TERMS_OF_SALE, "agb.txt").status == "not_policy"


def test_an_english_policy_among_its_translations_is_read_alone():
    translations = "\n\n".join([GERMAN, FRENCH, ITALIAN])
    document = cleaned(f"{TEXT}\n\n{translations}", "policy.txt")
    assert (document.status, document.language) == ("ok", "en")
    assert [each.text for each in document.segments] == [each.text for each in cleaned(TEXT, "policy.txt").segments]


def test_a_lost_disclosure_is_a_change_and_a_translation_is_none(tmp_path):
    paths = {}
    for name, text in {"whole": GERMAN, "less": GERMAN.replace(COMPLAIN + " ", ""), "french": FRENCH}.items():
        paths[name] = tmp_path / f"{name}.txt"
        paths[name].write_text(text)
    lost, translated = (
        smallprint.diff(paths["whole"], paths[name], rules="gdpr", model="fast") for name in ("less", "french")
    )
    assert (lost["worse"], lost["edits"]) == (["complaint"], [])
    assert translated["worse"] == []
    assert "different languages" in translated["caution"]


def test_a_lake_reads_a_text_anew_once_its_language_is_added(in_process, tmp_path, monkeypatch):  # noqa: F811
    for name, text in {"a.txt": FRENCH, "b.txt": TEXT, "c.txt": FRENCH}.items():
        (tmp_path / name).write_text(text)
    with monkeypatch.context() as before:
        before.setattr(shards, "readable_languages", dict)
        smallprint.scan([tmp_path / "a.txt", tmp_path / "b.txt"], tmp_path / "lake", model="fast", rules="ccpa")
    lake = smallprint.scan(tmp_path / "c.txt", tmp_path / "lake")
    assert set(lake.table("segments")["language"].to_pylist()) == {"en", "fr"}
    french = {row["doc_id"] for row in lake.table("documents").to_pylist() if row["language"] == "fr"}
    findings = [row for row in lake.table("findings").to_pylist() if row["doc_id"] in french]
    assert (len(french), {row["verdict"] for row in findings}) == (2, {"found", "not_assessed"})


@pytest.mark.parametrize(
    ("code", "text", "dates"),
    [
        ("de", "Stand: 1. Mai 2021, zuvor 04/05/19", ["2021-05-01", "2019-05-04"]),
        ("fr", "le 1er février 2020, puis en août 2022", ["2020-02-01", "2022-08"]),
        ("it", "dal 1° gennaio 2023", ["2023-01-01"]),
    ],
)
def test_dates_have_the_day_first(code, text, dates):
    assert [each.isoformat() for each in dates_in_language(text, code)] == dates


def test_ordinals_and_abbreviations_end_no_sentence():
    first, second = "Seit dem 25. Mai gilt ggf. Art. 6 Abs. 1 DSGVO.", "Änderungen folgen."
    assert sentences(f"{first} {second}", sentence_forms("de")) == [first, second]


@pytest.mark.parametrize("words", ["Datenschutzerklärung", "Politique de confidentialité", "Informativa privacy"])
def test_the_crawler_finds_the_link(words):
    (link,) = links_of(f'<a href="/a">Impressum</a> <a href="/b">{words}</a>', "https://shop.example/")
    assert (link.url, link.kind, link.is_offered_as_own) == ("https://shop.example/b", "policy", True)


def test_every_folder_has_its_weights():
    assert list(readable_languages()) == sorted(path.name for path in LANGUAGES.iterdir())
