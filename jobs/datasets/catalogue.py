"""The public sets behind the bundled models and the docs' figures: whose they are, where, and on what terms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from smallprint.jobs.datasets.convert import (
    c3pa,
    gdpr_apps,
    gkc,
    glove,
    opp115,
    ordinary,
    piextract,
    policyie,
    propbank,
)
from smallprint.jobs.datasets.homes import Repository
from smallprint.jobs.datasets.our_labels import link_labels


@dataclass(frozen=True, kw_only=True)
class Dataset:
    terms: str
    makes: tuple[str, ...]
    """Paths in the data folder. The set is there if they all are."""
    needs: tuple[str, ...] = ()
    homes: tuple[Repository | str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Published(Dataset):
    """A set that comes as one archive."""

    holds: tuple[str, ...]
    """Paths that mark the archive's top folder."""
    convert: Callable[[Path, Path, Path], None]
    digest: str | None = None
    """Of the converted files that our figures come from."""


@dataclass(frozen=True, kw_only=True)
class Pages(Dataset):
    """Files from repositories' histories, which labels/pages/NAME.csv lists by git's hash of each."""

    homes: tuple[Repository, ...]


@dataclass(frozen=True, kw_only=True)
class Ours(Dataset):
    """A set that is made from the project's own labels."""

    make: Callable[[Path, Path], None]


_RESEARCH_ONLY = "For research, teaching and scholarship only. Cite the paper."
_ARCHIVES = "Open Terms Archive's contributors, ODC-BY 1.0; ToSBack and ToS;DR, GPL-2.0."
_OPEN_TERMS = Repository("OpenTermsArchive/contrib-versions", "d6fb386")
_TOSBACK = Repository("tosdr/tosback2", "fefd60a")
_OF_LANGUAGES = """
cliqz-oss/privacy-bot formidabile/policies-analysis mozilla/legal-docs nlp-unibo/Privacy-Policies-Compliance
OpenTermsArchive/france-versions OpenTermsArchive/sante-numerique-france-versions OpenTermsArchive/dating-versions
OpenTermsArchive/versions-france-elections OpenTermsArchive/contrib-versions OpenTermsArchive/p2b-compliance-versions
tosdr/tosback-versions marcodelpin/pinesoft-privacy anya-doctor/superfittingroom-legal ayseandleo2026/pamuuc-studio
ecovivamallorca-coder/ecoviva-site Aberkane/NLP4RE-Privacy-Policies UTCID/DMOZ-Privacy-Policy-Corpus-CODASPY21
Deskreen/deskreen.github.io
"""
_SPLITS = ("train", "dev", "test")

DATASETS: dict[str, Published | Pages | Ours] = {
    "c3pa": Published(
        terms="Musa et al., EMNLP 2024. Published as an open data set, with no licence file. Cite the paper.",
        homes=(Repository("MaazBinMusa/C3PA_Dataset", "d482b942542dc434d3052064504d64133b7f5ab6"),),
        holds=("Annotations", "Htmls"),
        convert=c3pa.convert_c3pa,
        makes=("c3pa/Annotations", "c3pa/Htmls"),
    ),
    "opp115": Published(
        terms=f"Wilson et al., ACL 2016. {_RESEARCH_ONLY}",
        homes=("https://usableprivacy.org/static/data/OPP-115_v1_0.zip",),
        holds=("annotations", "sanitized_policies"),
        convert=opp115.convert_opp115,
        makes=("opp115/annotations", "opp115/sanitized_policies"),
    ),
    "opp115-split": Published(
        terms="Mousavi Nejad et al., 2020. It has no licence file, and OPP-115's terms apply.",
        homes=(Repository("SmartDataAnalytics/Polisis_Benchmark", "4e42f557c9937ca3f0536736f435a80f476213ef"),),
        holds=("datasets/Majority",),
        convert=opp115.convert_published_split,
        makes=tuple(f"opp115/majority-{split}.jsonl" for split in _SPLITS),
        needs=("opp115",),
        digest="9d526dc3f809b508",
    ),
    "policyqa": Published(
        terms="Ahmad et al., 2020. MIT licence.",
        homes=(Repository("wasiahmad/PolicyQA", "775538bc6d932e9d0dd16975d4373659cf8964fe"),),
        holds=("data/dev.json", "data/test.json"),
        convert=opp115.convert_policy_split,
        makes=("opp115/splits/policyqa/policy_split.csv",),
        needs=("opp115",),
        digest="01b5287baeb182a4",
    ),
    "policyie": Published(
        terms="Ahmad et al., ACL 2021. MIT licence.",
        homes=(Repository("JFChi/PLUE", "05bc22ca2951953035687c1fd655b576da0a8e94"),),
        holds=("data/policyie/json",),
        convert=policyie.convert_policyie,
        makes=("flows/policyie", "flows/policyie-dev.jsonl", "flows/policyie-test.jsonl"),
        digest="2bfa8ff6482f43d4",
    ),
    "gkc": Published(
        terms="Chanenson, Pickering and Apthorpe, PoPETs 2025. Its repository is under GPL-3.0.",
        homes=(Repository("JakeC007/Automated_GKC-CI_Privacy_Policy_Annotations", "d5ea7bb"),),
        holds=("create_model/data", "benchmark/test_data_full.csv"),
        convert=gkc.convert_gkc,
        makes=("flows/gkc-train.jsonl", "flows/gkc-test.jsonl"),
        digest="51778a588375b85b",
    ),
    "piextract": Published(
        terms="Bui, Shin, Choi and Shin, PoPETs 2021. It states no licence.",
        homes=(Repository("um-rtcl/piextract_dataset", "3b15d81"),),
        holds=("dataset",),
        convert=piextract.convert_piextract,
        makes=("piextract/train.jsonl", "piextract/test.jsonl"),
        digest="72590b422d097748",
    ),
    "ewt": Published(
        terms="Universal Dependencies' English Web Treebank. CC BY-SA 4.0; the texts are their authors'.",
        homes=(Repository("UniversalDependencies/UD_English-EWT", "15d613d8447b3478787d4c278730a1e48a945efb"),),
        holds=("not-to-release/sources",),
        convert=propbank.convert_words,
        makes=("flows/ewt-words",),
    ),
    "propbank": Published(
        terms="The PropBank project. CC BY-SA 4.0.",
        homes=(Repository("propbank/propbank-release", "4abade0b53ce4a181e1d98b3518101c1a44d395a"),),
        holds=("data/google/ewt", "docs/evaluation"),
        convert=propbank.convert_propbank,
        makes=tuple(f"flows/ewt-propbank/{split}.jsonl" for split in _SPLITS),
        needs=("ewt",),
        digest="2ad3dc6afeb63d9c",
    ),
    "gdpr-apps": Published(
        terms="GDPR Transparency 200, by Cory et al., PoPETs 2026. GPL-3.0. We use it only to score.",
        homes=(Repository("tomcory/privacy-policy-annotator", "28cc2b1ad104f78696793c33c548cab3ac07c070"),),
        holds=(gdpr_apps.ARCHIVE,),
        convert=gdpr_apps.convert_gdpr_apps,
        makes=("gdpr-apps/pages", "gdpr-apps/test.jsonl"),
        digest="40c00d44bd38e840",
    ),
    "glove": Published(
        terms="Pennington, Socher and Manning, 2014. PDDL 1.0.",
        homes=("https://nlp.stanford.edu/data/glove.6B.zip",),
        holds=("glove.6B.50d.txt",),
        convert=glove.convert_glove,
        makes=("glove/glove.6B.50d.top50k.txt",),
    ),
    "web": Pages(
        terms=f"The DMOZ corpus, by Nokhbeh Zaeem and Barber, CODASPY 2021. {_RESEARCH_ONLY}",
        homes=(Repository("UTCID/DMOZ-Privacy-Policy-Corpus-CODASPY21", "4d76404"),),
        makes=("web/policies",),
    ),
    "history": Pages(
        terms=_ARCHIVES,
        homes=(_OPEN_TERMS, _TOSBACK),
        makes=("history/open-terms-archive", "history/tosback"),
    ),
    "pages": Pages(
        terms=f"{_ARCHIVES} Sonu Gupta's corpus of ToS;DR's pages, MIT licence.",
        homes=(
            _OPEN_TERMS,
            Repository("OpenTermsArchive/france-versions"),
            Repository("OpenTermsArchive/dating-snapshots"),
            _TOSBACK,
            Repository("sonu-gupta/tosdr-terms-of-service-corpus", "d50edf3"),
        ),
        makes=("pages/other-terms",),
    ),
    "languages": Pages(
        terms=f"Policies in German, French and Italian. The texts are the businesses'. MAPP's: {_RESEARCH_ONLY}",
        homes=tuple(map(Repository, _OF_LANGUAGES.split())),
        makes=("languages/de", "languages/fr", "languages/it"),
    ),
    "policond": Pages(
        terms="PoliCond's policies of apps. MIT licence.",
        homes=(Repository("SEG-DENSE/PoliCond", "3c4d09f"),),
        makes=("datasets/apps",),
    ),
    "ordinary": Ours(
        terms="Our labels, which are model-labelled and free to use. Each page keeps the terms of its corpus.",
        make=ordinary.make_ordinary,
        makes=("ordinary/pages", *(f"ordinary/{split}.jsonl" for split in _SPLITS)),
        needs=("c3pa", "web", "history", "policond"),
    ),
    "labels": Ours(
        terms="Our further labels, which are model-labelled and free to use.",
        make=link_labels,
        makes=("labels/disclosures.jsonl",),
        needs=("c3pa", "web", "history", "pages"),
    ),
}
