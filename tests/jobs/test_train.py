"""Training and the studies, on a tiny encoder and made-up labels."""

import csv
import json
import shutil
import subprocess

import onnx
import psutil
import pyarrow.parquet as pq
import pytest

import smallprint
from smallprint.conf.label import bundled_labels
from smallprint.conf.profile import Profile
from smallprint.conf.recipe import EncoderRecipe, Pruning, Recipe, load_recipe
from smallprint.jobs.datasets.c3pa import LABELS
from smallprint.jobs.datasets.examples import SPLITS, import_examples
from smallprint.jobs.datasets.fetch import get_dataset
from smallprint.jobs.train.job import train_model
from smallprint.jobs.train.trainers import Trainers
from tests.conftest import wait_for
from tests.policies import COMMAND, CORRECT, DELETE, FAIR, TEXT, run

MARKED = {"L5": DELETE, "L6": CORRECT, "L11": FAIR}


def label_studio_tasks(count=10):
    tasks = []
    for number in range(count):
        absent = [*MARKED, None][number % 4]
        text = f"{TEXT}\n\nWe keep your information for {number} days.".replace(MARKED.get(absent, "\0"), "")
        spans = [
            {"value": {"start": text.index(sentence), "end": text.index(sentence) + len(sentence), "labels": [label]}}
            for label, sentence in MARKED.items()
            if label != absent
        ]
        annotations = [{"result": spans}, {"result": [], "was_cancelled": True}]
        tasks.append({"id": number, "data": {"text": text}, "annotations": annotations})
    return tasks


@pytest.fixture
def export(tmp_path):
    (tmp_path / "labels.json").write_text(json.dumps(label_studio_tasks()), encoding="utf-8-sig")
    return tmp_path / "labels.json"


def assert_learnt(model, tmp_path):
    (tmp_path / "policy.txt").write_text(TEXT)
    (result,) = smallprint.check(tmp_path / "policy.txt", model=model)
    assert {f["mandate"]: f["quote"] for f in result["findings"] if f["mandate"] in MARKED} == MARKED


def test_linear_model_from_label_studio(export, tmp_path):
    trainers = Trainers(str(tmp_path / "lake"), Profile())
    first, second = (
        train_model(["mandates"], export, tmp_path / name, load_recipe("fast"), trainers, recipe_name="fast")
        for name in "ab"
    )
    assert_learnt(first.path, tmp_path)
    assert first.id == second.id
    assert "labels.json" in (first.path / "README.md").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"L5"', '"Erasure"'), "'Erasure' in task 1"),
        (lambda text: text.replace("annotations", "label"), "full JSON format"),
        (lambda text: json.dumps(json.loads(text)[:2]), "too few"),
    ],
)
def test_a_bad_export_names_the_fault(export, change, message, tmp_path):
    export.write_text(change(export.read_text(encoding="utf-8-sig")))
    with pytest.raises(smallprint.SmallprintError, match=message):
        train_model(["mandates"], export, tmp_path / "m", load_recipe("fast"), Trainers("", Profile()), recipe_name="")


def test_an_encoder_without_its_vocabulary_is_refused(tiny_encoder, tmp_path):
    from smallprint.jobs.train.finetune import load_tokenizer

    bare = shutil.copytree(tiny_encoder, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    with pytest.raises(smallprint.SmallprintError, match="no vocabulary"):
        load_tokenizer(EncoderRecipe(model=str(bare)))


def test_pruning_an_encoder_of_another_layout_is_refused_before_training(export, tiny_encoder, tmp_path):
    import transformers

    other = shutil.copytree(tiny_encoder, tmp_path / "other")
    transformers.DistilBertModel(transformers.DistilBertConfig(dim=12, n_layers=1, hidden_dim=8)).save_pretrained(other)
    recipe = Recipe(name="tiny", encoder=EncoderRecipe(model=str(other)), pruning=Pruning(share=0.2))
    trainers = Trainers(str(tmp_path / "lake"), Profile())
    with pytest.raises(smallprint.SmallprintError, match="not laid out as BERT's"):
        train_model(["mandates"], export, tmp_path / "m", recipe, trainers, recipe_name="tiny")
    assert not (tmp_path / "lake").exists()


@pytest.mark.cluster
def test_two_workers_resume_after_one_is_killed(export, tiny_encoder, bucket, tmp_path):
    (tmp_path / "tiny.toml").write_text(
        f'name = "tiny"\n[encoder]\nmodel = "{tiny_encoder}"\nlength = 64\nbatch = 4\nepochs = 60\n'
        "learning_rate = 0.003\ncheckpoint_steps = 100\n"
    )

    def train(name, *more):
        options = ["--data", export, "--recipe", tmp_path / "tiny.toml", "--workers", "2", "--out", tmp_path / name]
        return subprocess.Popen([*COMMAND, "train", "mandates", *options, *more])

    def metrics(name):
        snapshots = list(tmp_path.glob(f"{name}-lake/checkpoints/*/checkpoint_manager_snapshot.json"))
        kept = json.loads(snapshots[0].read_text() or "{}") if snapshots else {}
        return (kept.get("latest_checkpoint_result") or {}).get("metrics")

    with train("disturbed") as driver:
        wait_for(lambda: metrics("disturbed"), "a checkpoint")
        started = psutil.Process(driver.pid).children(recursive=True)
        workers = [process for process in started if "RayTrainWorker" in " ".join(process.cmdline())]
        assert len(workers) == 2
        workers[0].kill()
    assert driver.returncode == 0
    assert 0 < metrics("disturbed")["resumed_at"] < metrics("disturbed")["step"]
    assert_learnt(tmp_path / "disturbed", tmp_path)
    assert train("undisturbed", "--lake", bucket).wait() == 0
    assert (tmp_path / "disturbed/model.json").read_text() == (tmp_path / "undisturbed/model.json").read_text()


CONLL = (
    "-DOCSTART- -X- -X- O\n\n"
    + "We PRP B-NP B-SENDER\ndisclose VB B-VP O\nidentifiers NNS B-NP B-ATTRIBUTE\nto TO B-PP O\n"
    "service NN B-NP B-RECEIVER\nproviders NNS I-NP I-RECEIVER\n\nLast JJ B-NP O\nupdated VBN B-VP O\n\n" * 12
)


def flows_by(model, method, tmp_path):
    (tmp_path / "one.txt").write_text("We disclose identifiers to service providers")
    (result,) = smallprint.check(tmp_path / "one.txt", model=model, flow_method=method, assume_policy=True)
    return [[flow[name] for name in ("sender", "attribute", "receiver")] for flow in result["segments"][0]["flows"]]


def test_an_hmm_from_a_conll_file(tmp_path):
    (tmp_path / "s.conll").write_text(CONLL, newline="\r\n")
    assert (
        run("train", "flows", "--recipe", "fast", "--data", tmp_path / "s.conll", "--out", tmp_path / "m").returncode
        == 0
    )
    assert flows_by(tmp_path / "m", "hmm", tmp_path) == [[["We"], ["identifiers"], ["service providers"]]]
    options = [
        "--data",
        tmp_path / "s.conll",
        "--split",
        "dev",
        "--model",
        tmp_path / "m",
        "--flow-method",
        "hmm",
        "--json",
    ]
    assert json.loads(run("evaluate", "flows", *options).stdout)[-1]["word_f1"] == 1
    (tmp_path / "s.conll").write_text(CONLL.replace("B-SENDER", "B-PER"))
    assert "Line 3" in run("evaluate", "flows", *options).stderr


@pytest.fixture
def tiny_opp115(tmp_path):
    """In OPP-115's layout. Two annotators of three find each paragraph's practice."""
    root, paragraphs = tmp_path / "data" / "opp115", {DELETE: "User Access, Edit and Deletion", FAIR: "Other"}
    for folder in ("annotations", "sanitized_policies"):
        (root / folder).mkdir(parents=True)
    for number in range(30):
        (root / "sanitized_policies" / f"{number}_a.html").write_text(" <br> |||".join(paragraphs))
        kind = json.dumps({"Other Type": {"value": "Practice not covered", "startIndexInSegment": -1}})
        rows = [(1, "b", who, 9, at, category, kind) for at, category in enumerate(paragraphs.values()) for who in "ab"]
        with (root / "annotations" / f"{number}_a.csv").open("w", newline="") as file:
            csv.writer(file).writerows([*rows, (1, "b", "c", 9, 0, "Data Security", "{}")])
    return root


def test_folds_keep_a_policy_together_and_run_on_ray(engines, tiny_opp115, tmp_path):
    from smallprint.jobs.datasets.opp115 import Opp115
    from smallprint.jobs.studies.practices import Folds, cross_validate

    train, asked = Folds.of(Opp115(tiny_opp115), "policy").parts(0)
    assert {p.policy for p in train}.isdisjoint(p.policy for p in asked)
    assert train[0].votes[[3, 5]] == pytest.approx([2 / 3, 1 / 3])
    (tmp_path / "v.txt").write_text("delete 1 0\ndiscriminate 0 1\n")
    trainers = Trainers(str(tmp_path / "lake"), Profile())
    rows = cross_validate(tiny_opp115, ["logistic"], [str(tmp_path / "v.txt")], [], 5, load_recipe("fast"), trainers)
    assert [(row["folds"], row["test_mean"], row["folds_deviation"]) for row in rows if row["measure"] == "macro"] == [
        (5, 1, 0)
    ]
    assert len(pq.read_table(tmp_path / "lake/studies/practices-logistic.parquet")) == len(rows)


@pytest.mark.cluster
def test_one_encoder_learns_several_tasks_and_keeps_them_when_pruned(engines, tiny_opp115, tiny_encoder, tmp_path):
    (tiny_opp115.parent / "flows").mkdir()
    gold = {"sender": ["We"], "attribute": ["identifiers"], "receiver": ["service providers"]}
    flow = {"text": "We disclose identifiers to service providers", "has_flow": True, "gold": gold}
    tags = "B-ARG0 B-V B-ARG1 B-ARG2 I-ARG2 I-ARG2".split()
    roles = {"tokens": flow["text"].split(), "predicates": [{"index": 1, "pos": "VBP", "tags": tags}]}
    files = {"gkc-train": [flow | {"text": flow["text"] + " " * n} for n in range(40)]}
    for name, rows in (files | dict.fromkeys(("train", "dev", "test"), [roles] * 20)).items():
        (tiny_opp115.parent / "flows" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    recipe = Recipe(
        name="tiny",
        encoder=EncoderRecipe(
            model=tiny_encoder, length=48, epochs=25, batch=4, learning_rate=0.003, head_learning_rate=0.01
        ),
        pruning=Pruning(share=0.2, steps=200, batch=4, learning_rate=0.003, role_epochs=2),
    )
    trainers = Trainers(str(tmp_path / "lake"), Profile(cores=1))
    model = train_model(
        ["practices", "flows", "roles"], tiny_opp115.parent, tmp_path / "m", recipe, trainers, recipe_name="tiny"
    )
    assert (model.scores["practices"]["test"]["macro_f1"], model.scores["roles"]["test"]["span_f1_verbs_found"]) == (
        1,
        1,
    )
    shapes = {each.name: list(each.dims) for each in onnx.load(model.path / "encoder.onnx").graph.initializer}
    assert shapes["encoder.encoder.layer.0.attention.self.query.bias"] == [16]
    for method in ("bert", "combined"):
        assert flows_by(model.path, method, tmp_path) == [[["We"], ["identifiers"], ["service providers"]]]


@pytest.fixture
def tiny_c3pa(tmp_path):
    """In C3PA's layout. The second annotator never marks L6."""
    root, names = tmp_path / "home" / "C3PA_Dataset-main", {mandate: name for name, mandate in LABELS.items()}
    for source in ("DB", "WS"):
        for folder in ("Htmls", "Annotations"):
            (root / folder / source).mkdir(parents=True)
        for number in range(20):
            (root / "Htmls" / source / f"{number}.html").write_text(TEXT)
            rows = [
                (who, text, names[m]) for who in ("a", "b") for m, text in MARKED.items() if (who, m) != ("b", "L6")
            ]
            with (root / "Annotations" / source / f"{number}.csv").open("w", newline="") as file:
                csv.writer(file).writerows([("RANumb", "Text", "Label"), *rows, ("a", "", "Others")])
    return root


@pytest.mark.filterwarnings("ignore:.*pages of our split")
def test_datasets_from_an_archive_or_a_url(tiny_c3pa, tmp_path):
    archive = shutil.make_archive(tmp_path / "c3pa", "zip", tiny_c3pa.parent)
    for to, source in (("a", archive), ("b", f"file://{archive}"), ("c", str(tiny_c3pa))):
        copy = get_dataset("c3pa", tmp_path / to, source)
        assert sum(map(import_examples(copy, bundled_labels(), tmp_path / "e.parquet").count, SPLITS)) == 40
    with pytest.raises(smallprint.SmallprintError, match="not a copy of opp115"):
        get_dataset("opp115", tmp_path / "a", archive)
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["c3pa"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")  # about the mandates that it lacks
@pytest.mark.cluster
def test_studies(engines, tiny_c3pa, tiny_encoder, tmp_path):
    from smallprint.jobs.studies.c3pa import run_studies

    encoder = EncoderRecipe(model=tiny_encoder, epochs=10, learning_rate=0.003, pooling="first")
    recipe, trainers = Recipe(name="tiny", encoder=encoder), Trainers(str(tmp_path / "lake"), Profile(cores=1))
    studies, splits = ["agreement", "prevalence", "splits"], ["by policy", "brokers to websites"]
    tables = dict(run_studies(studies, tiny_c3pa, None, recipe, trainers, splits))
    assert list(dict.fromkeys(tables["splits"]["subset"].to_pylist())) == splits
    figure = {(row["measure"], row["subset"]): row for table in tables.values() for row in table.to_pylist()}
    assert [figure[mandate, "word F1 by span"]["ours"] for mandate in ("L11", "L6")] == [1, 0]
    assert figure["L11 words", "brokers"]["ours"] == len(FAIR.split())
    assert (figure["F1 L11", "brokers to websites"]["ours"], figure["F1 L11", "brokers to websites"]["paper"]) == (
        1,
        0.96,
    )
    assert pq.read_table(tmp_path / "lake/studies/c3pa-splits.parquet") == tables["splits"]
