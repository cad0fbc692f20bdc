import numpy as np
import pytest

from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.vectors import Vectors
from tests.policies import BODY, cleaned

PARAGRAPHS = {
    "Data Security": "We use encryption and firewalls to protect your information against unauthorized access.",
    "Policy Change": "We may change this policy from time to time, and will post any changes on this page.",
    "Third Party Sharing/Collection": "We may share your personal information with third parties for their marketing.",
}


@pytest.mark.parametrize("model", ["default", "fast"])
def test_each_paragraph_gets_its_own_practice(model):
    segments = cleaned("<h2>More</h2>" + "".join(f"<p>{text}</p>" for text in PARAGRAPHS.values())).segments
    labels = Reader.of(ModelFolder.open(model), "practices").read(segments).practices
    assert [(label.label, segments[label.position].text) for label in labels] == list(PARAGRAPHS.items())


def test_a_task_gives_the_same_alone_as_with_the_others():
    model, segments = ModelFolder.open("default"), cleaned(BODY).segments
    together = Reader(Work.of(model)).read(segments)
    for task, field in (("mandates", "tags"), ("practices", "practices"), ("flows", "flows")):
        assert getattr(together, field)
        assert getattr(Reader.of(model, task).read(segments), field) == getattr(together, field)


def test_torch_halves_its_batches_when_memory_runs_out(monkeypatch):
    import torch

    from smallprint.models.runtimes.on_cpu import OnnxEncoder
    from smallprint.models.runtimes.on_gpu import TorchEncoder

    model = ModelFolder.open("default")
    runtime, windows = (
        TorchEncoder(model, device="cpu", batch_tokens=1000),
        [[101, *range(2000, 2003 + n), 102] for n in range(9)],
    )
    whole = runtime._run_batch

    def cramped(batch, *others):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return whole(batch, *others)

    monkeypatch.setattr(runtime, "_run_batch", cramped)
    expected = OnnxEncoder(model.path, threads=1).run(windows, ["practices"])
    for (ours,), (theirs,) in zip(runtime.run(windows, ["practices"]), expected, strict=True):
        assert np.abs(ours - theirs).mean() < 0.3
    assert runtime.batch_tokens < 40


@pytest.mark.parametrize("text", ["cat 1 0\ndog 1 0.1\ncar 0 1\n", "3 2\r\nCat 1 0 \r\ndog\t1\t0.1\r\n\r\ncar 0 1e0"])
def test_glove_and_word2vec_text(text):
    assert Vectors.from_lines(text.splitlines(keepends=True)).nearest("cat", 2) == [("dog", 0.995), ("car", 0)]


def test_a_damaged_line_of_vectors_is_named():
    with pytest.raises(ValueError, match="line 2"):
        Vectors.from_lines(["cat 1 0", "dog 1"])


@pytest.mark.parametrize("classifier", ["logistic", "cbow", "cnn"])
def test_classifiers_over_vectors_learn(classifier):
    from smallprint.udfs.learn.over_vectors import predict

    random = np.random.default_rng(0)
    labels = random.integers(0, 2, (300, 2))
    paragraphs = [np.array([first, 2 + second, random.integers(4, 8)]) for first, second in labels]
    said = predict(
        classifier, np.eye(8, dtype=np.float32), paragraphs[:280], labels[:280].astype(np.float32), paragraphs[280:], 0
    )
    assert (said == labels[280:]).all()
