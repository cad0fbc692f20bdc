"""Fetching and converting, from a server of our own. All text here is made up, in the forms that authors publish."""

import hashlib
import io
import json
import subprocess
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from smallprint import SmallprintError
from smallprint.jobs.datasets import our_labels
from smallprint.jobs.datasets.catalogue import DATASETS, Pages, Published
from smallprint.jobs.datasets.convert.gdpr_apps import ARCHIVE
from smallprint.jobs.datasets.convert.ordinary import make_ordinary
from smallprint.jobs.datasets.fetch import digest, get_dataset, get_datasets
from smallprint.jobs.datasets.our_labels import LABELS, listed
from smallprint.jobs.datasets.propbank import read_propbank
from smallprint.jobs.datasets.splits import json_lines, write_json_lines, write_text
from tests.policies import run


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"top/{name}", content)
    return packed.getvalue()


class Mirror:
    def __init__(self, root, url):
        self.root, self.url, self.data, self.labels = root / "served", url, root / "data", root / "labels"

    def publish(self, name, files):
        (home,) = DATASETS[name].homes
        path = self.root / home.name / "archive" / f"{home.commit}.zip"
        path.parent.mkdir(parents=True)
        path.write_bytes(zipped(files))

    def commit(self, repository, *versions):
        """Each version replaces the one before."""
        git = ["git", "-C", self.root / f"{repository.name}.git"]
        git[-1].mkdir(parents=True)
        commit = "commit refs/heads/main\ncommitter a <a@b.example> 0 +0000\ndata 0\nM 644 inline P.md\ndata {}\n{}\n"
        stream = "".join(commit.format(len(version), version) for version in versions)
        subprocess.run([*git, "init", "--quiet", "--bare", "--initial-branch=main"], check=True)
        subprocess.run([*git, "fast-import", "--quiet"], input=stream.encode(), check=True)
        subprocess.run([*git, "update-server-info"], check=True)

    def get(self, name):
        return get_dataset(name, self.data, github=self.url)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(our_labels, "LABELS", tmp_path / "labels")
    for name, dataset in DATASETS.items():
        if isinstance(dataset, Published):  # The made-up copies have other digests.
            monkeypatch.setitem(DATASETS, name, replace(dataset, digest=None))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Mirror(tmp_path, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def blob(text):
    return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()[:12]


def test_c3pa_gets_our_split_only_if_its_pages_are_ours(mirror):
    mirror.publish("c3pa", {"Htmls/DB/1.html": "one", "Htmls/DB/2.html": "two", "Annotations/DB/1.csv": ""})
    split = "policy,sha256,group,split\nDB/1,{},7,test\n"
    write_text(mirror.labels / "c3pa-split.csv", split.format(sha256("one")))
    folder = mirror.get("c3pa")
    assert (folder / "split.csv").read_text() == "policy,group,split\nDB/1,7,test\n"
    assert (folder / "test.txt").read_text() == "Htmls/DB/1.html\n"

    write_text(mirror.labels / "c3pa-split.csv", split.format(sha256("another")))
    with pytest.warns(UserWarning, match="1 of the 1 pages of our split"):
        assert not (get_dataset("c3pa", mirror.data / "b", github=mirror.url) / "split.csv").exists()


def test_the_splits_of_opp115_join_a_copy_that_is_there(mirror):
    for name in ("annotations/7_www.a.example.csv", "annotations/8_b.example.csv", "sanitized_policies/7.html"):
        write_text(mirror.data / "opp115" / name, "mine")
    rows = '"We keep it, safely. ",Data Security\nHello,Other\n"We keep it, safely. ",Data Retention\n'
    mirror.publish(
        "opp115-split", {f"datasets/Majority/{n}_dataset.csv": rows for n in ("train", "validation", "test")}
    )
    titles = {"dev": [], "test": [{"title": "a.example"}]}
    mirror.publish("policyqa", {f"data/{split}.json": json.dumps({"data": each}) for split, each in titles.items()})
    folder = mirror.get("opp115-split")
    assert json_lines(folder / "majority-test.jsonl") == [
        {"id": "test-0", "text": "We keep it, safely.", "labels": ["Data Retention", "Data Security"]},
        {"id": "test-1", "text": "Hello", "labels": ["Other"]},
    ]
    split = (mirror.get("policyqa") / "splits/policyqa/policy_split.csv").read_text()
    assert split == "policy,split\n7_www.a.example,test\n8_b.example,train\n"
    assert (folder / "annotations/8_b.example.csv").read_text() == "mine"


def test_gkc_joins_what_its_files_say_of_a_sentence(mirror):
    text = "We send a user's\nemail to shops."

    def chat(parameter, answer):
        prompt = f"For the following excerpt, provide the GKC-CI annotation of '{parameter}':  ['{text}']"
        return json.dumps({"messages": [{"content": each} for each in ("", prompt, f"{parameter}: {answer}x-x-x")]})

    files = {
        "create_model/data/training_10-10_all_hna.jsonl": chat("Subject", '["a user\'s"]') + "\n" + chat("Aim", "N/A"),
        "create_model/data/validation_10-10_all_hna.jsonl": chat("Sender", "N/A"),
        "benchmark/test_data_full.csv": f"prompt,completion\n\"Annotate: ['{text}'] \nAttribute-->\","
        "\"Attribute: ['email', 'email']x-x-x\"\n",
    }
    mirror.publish("gkc", files)
    write_text(mirror.labels / "gkc-split.csv", f"sha256,split\n{sha256(text)},test\n")
    (row,) = json_lines(mirror.get("gkc") / "gkc-test.jsonl")
    assert (row["text"], row["has_flow"]) == (text, True)
    assert list(row["gold"].values()) == [[], None, ["a user's"], ["email"], None]


def test_piextract_joins_its_four_files(mirror):
    tags = {"Share_true": "O B-SHARE I-SHARE", "Share_false": "O O O", "CollectUse_true": "O O B-COLLECT"}
    tags["CollectUse_false"] = "O O O"
    sentence = "-DOCSTART- -X- O O\n\nSend _ _ {}\nyour _ _ {}\nname _ _ {}\n\n"
    mirror.publish("piextract", {f"dataset/{k}/train.conll03": sentence.format(*v.split()) for k, v in tags.items()})
    (row,) = json_lines(mirror.get("piextract") / "train.jsonl")
    assert row["text"] == "Send your name"
    assert row["gold"] == {"collect": ["name"], "share": ["your name"], "not_collect": [], "not_share": []}


def test_propbank_gets_its_words_from_the_treebank(mirror):
    words = "# text = Oh no\n1\tOh\t_\n2\tno\t_\n\n# text = I'll go home\n1-2\tI'll\t_\n"
    words += "1\tI\t_\n2\t'll\t_\n3\tgo\t_\n3.1\tgo\t_\n4\thome\t_\n"
    roles = ["0 0 [WORD] UH * - -", "", "1 0 [WORD] PRP * - - (ARG0*)", "1 1 [WORD] MD * - - *"]
    roles += ["1 2 [WORD] VB * go go.02 (V*", "1 3 [WORD] RB * - - *)"]
    mirror.publish("ewt", {"not-to-release/sources/email/a.xml.conllu": words})
    lists = {f"docs/evaluation/ewt.{split}.txt": "email/00/a.xml\nemail/00/b.xml" for split in ("train", "dev", "test")}
    lists["docs/evaluation/ewt.dev.txt"] = "email/00/a.xml.conllu\n"
    skeleton = "\n".join(line and f"a.xml   {line} " for line in roles)
    mirror.publish("propbank", lists | {"data/google/ewt/email/00/a.xml.gold_skel": skeleton})
    (row,) = json_lines(mirror.get("propbank") / "ewt-propbank/test.jsonl")
    assert row["tokens"] == ["I", "'ll", "go", "home"]
    assert row["predicates"] == [{"index": 2, "pos": "VB", "tags": ["B-ARG0", "O", "B-V", "I-V"]}]
    splits = read_propbank(mirror.data / "flows")
    assert (len(splits.train), len(splits.dev)) == (1, 1)


def test_a_set_that_differs_from_its_digest_is_set_aside(mirror, monkeypatch):
    (archive := mirror.root.parent / "glove.zip").write_bytes(zipped({"glove.6B.50d.txt": "the 0.5\n"}))
    monkeypatch.setitem(DATASETS, "glove", replace(DATASETS["glove"], digest="0" * 16))
    with pytest.raises(SmallprintError, match=r"differs from the copy.*\.unverified-glove"):
        get_dataset("glove", mirror.data, str(archive))
    (aside,) = mirror.data.iterdir()
    assert aside.name.startswith(".unverified")
    monkeypatch.setitem(DATASETS, "glove", replace(DATASETS["glove"], digest=digest(aside)))
    assert get_dataset("glove", mirror.data, str(archive)).is_dir()


def test_an_app_becomes_a_page_and_ten_labels(mirror):
    passages = [{"type": "headline", "passage": "A & B", "annotations": [{"requirement": "Right to Erasure"}]}]
    mirror.publish("gdpr-apps", {ARCHIVE: zipped({"example.app.json": json.dumps(passages)})})
    write_text(mirror.labels / "gdpr-apps.csv", "app\nexample.other\n")
    with pytest.raises(SmallprintError, match=r"not laid out as we know gdpr-apps.*example\.other"):
        mirror.get("gdpr-apps")
    assert not list(mirror.data.iterdir())
    write_text(mirror.labels / "gdpr-apps.csv", "app\nexample.app\n")
    (row,) = json_lines(mirror.get("gdpr-apps") / "test.jsonl")
    assert [name for name, label in row["labels"].items() if label["value"] == "yes"] == ["L5"]
    assert "<h2>A &amp; B</h2>" in (mirror.data / "gdpr-apps" / row["file"]).read_text()


def test_pages_are_found_by_content_in_either_history(mirror):
    first, second = DATASETS["history"].homes
    mirror.commit(first, "old\r\n\n", "new")
    mirror.commit(second, "other")
    pages = {"open-terms-archive/A/1.md": "old\r\n\n", "tosback/b/1.txt": "other", "tosback/b/2.txt": "other"}
    rows = [f"history/{name},{blob(text)}\n" for name, text in ({"tosback/c/1.txt": "lost"} | pages).items()]
    write_text(mirror.labels / "pages/history.csv", "origin,blob\n" + "".join(rows))
    with pytest.warns(UserWarning, match=r"1 of the 4 pages of history are not in .* history/tosback/c/1\.txt"):
        folder = mirror.get("history")
    assert {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.glob("*/*/*")} == pages


def test_glove_is_cut_to_its_commonest_words(tmp_path):
    (tmp_path / "glove.zip").write_bytes(zipped({"glove.6B.50d.txt": "the 0.5\n" * 50_000 + "rare 0.1\n"}))
    (vectors,) = get_dataset("glove", tmp_path, str(tmp_path / "glove.zip")).iterdir()
    assert vectors.read_text() == "the 0.5\n" * 50_000


def test_a_set_that_is_gone_does_not_stop_the_others(mirror):
    mirror.publish("ewt", {"not-to-release/sources/a.conllu": ""})
    write_text(mirror.labels / "pages/web.csv", "origin,blob\nweb/policies/a.txt,0123456789ab\n")
    with pytest.raises(SmallprintError, match=r"(?s)PLUE.*not found.*Cannot fetch .*DMOZ"):
        list(get_datasets(["policyie", "web", "ewt"], mirror.data, github=mirror.url))
    assert [path.name for path in mirror.data.glob("*/*")] == ["ewt-words"]


def test_ordinary_gets_its_text_back_from_the_page(tmp_path):
    page = "<h2>Rights</h2>\n<p>Ask  us to <b>erase</b> it &amp; go.</p>"
    write_text(tmp_path / "web/a.html", page)
    row = {"file": "pages/p1.html", "origin": "web/a.html", "sha256": sha256(page), "split": "test", "charset": "utf-8"}
    row |= {"labels": {}, "pointer": None, "contexts": [[[0, 6]]], "segments": [[0, "- ", [7, 31]]]}
    write_json_lines(tmp_path / "ours.jsonl", [row, row | {"sha256": sha256("another version"), "split": "dev"}])
    with pytest.warns(UserWarning, match="1 of dev"):
        make_ordinary(tmp_path / "out", tmp_path, tmp_path / "ours.jsonl")
    (made,) = json_lines(tmp_path / "out/ordinary/test.jsonl")
    assert made["segments"] == [{"text": "- Ask us to erase it & go.", "context": "Rights"}]
    assert (tmp_path / "out/ordinary" / made["file"]).read_text() == page


def test_every_page_that_our_labels_name_can_be_fetched():
    lists = [name for name, dataset in DATASETS.items() if isinstance(dataset, Pages)]
    known = {row["origin"] for name in lists for row in listed(f"pages/{name}.csv")}
    known |= {f"c3pa/Htmls/{row['policy']}.html" for row in listed("c3pa-split.csv")}
    known |= {f"ordinary/{row['file']}" for row in json_lines(LABELS / "ordinary.jsonl")}
    named = {row["origin"] for path in LABELS.glob("*.jsonl") for row in json_lines(path) if "origin" in row}
    assert len(named) > 4000
    assert named - known == set()


def test_no_two_pages_collide_on_a_disk_that_ignores_case():
    origins = [row["origin"] for path in LABELS.glob("pages/*.csv") for row in listed(f"pages/{path.name}")]
    assert len({origin.lower() for origin in origins}) == len(origins) > 40_000


def test_the_command_names_the_sets():
    assert "JFChi/PLUE at 05bc22c" in run("datasets").stdout
    mistyped = run("datasets", "c3pa,wbe")
    assert (mistyped.returncode, "'wbe' is not one of" in mistyped.stderr) == (2, True)
