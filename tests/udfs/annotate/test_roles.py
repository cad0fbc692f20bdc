import itertools
import json
import os
import tarfile

import numpy as np
import pytest

import smallprint
from smallprint.udfs.annotate.roles.bio import best_tags, tagged_spans
from smallprint.udfs.text.sentence import Sentence

TAGS = ("O", "B-ARG0", "I-ARG0", "B-V")


def test_roles_in_allennlps_shape():
    (result,) = smallprint.roles("We didn't sell your data.")
    assert result["words"] == ["We", "did", "n't", "sell", "your", "data", "."]
    sell = next(verb for verb in result["verbs"] if verb["verb"] == "sell")
    assert sell["description"] == "[ARG0: We] did [ARGM-NEG: n't] [V: sell] [ARG1: your data] ."
    assert sell["tags"] == ["B-ARG0", "O", "B-ARGM-NEG", "B-V", "B-ARG1", "I-ARG1", "O"]
    assert smallprint.roles([" "]) == [{"verbs": [], "words": []}]


def test_the_verbs_of_a_policy_are_found():
    (result,) = smallprint.roles("You may delete your account at any time.")
    assert [verb["description"] for verb in result["verbs"]] == [
        "[ARG0: You] [ARGM-MOD: may] [V: delete] [ARG1: your account] [ARGM-TMP: at any time] ."
    ]


def test_every_verb_of_a_long_sentence_gets_its_own_roles():
    (result,) = smallprint.roles(" ".join(["We collect your name ;"] * 20))
    assert [verb["tags"].index("B-V") for verb in result["verbs"]] == list(range(1, 100, 5))
    assert all("[V: collect] [ARG1: your name" in verb["description"] for verb in result["verbs"])


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_gives_the_best_valid_path(seed):
    scores = np.random.default_rng(seed).random((4, len(TAGS)), np.float32)
    paths = itertools.product(range(len(TAGS)), repeat=4)
    valid = [
        path for path in paths if all(tag != 2 or before in (1, 2) for before, tag in itertools.pairwise((0, *path)))
    ]
    assert tuple(best_tags(scores, TAGS)) == max(valid, key=lambda path: scores[range(4), path].sum())


def test_spans_of_both_tagging_schemes():
    assert tagged_spans(["I-a", "I-a", "B-a", "O", "I-b"]) == [("a", 0, 2), ("a", 2, 3), ("b", 4, 5)]


@pytest.fixture
def archive(tiny_encoder, tmp_path):
    """In AllenNLP's layout, with weights that tag a piece B-V if its token type is 1, and else B-ARG0."""
    import torch
    import transformers

    bert = transformers.BertModel.from_pretrained(tiny_encoder)
    with torch.no_grad():
        bert.embeddings.token_type_embeddings.weight[:, 0] = torch.tensor([-9.0, 9.0])
    projection = torch.zeros((len(TAGS), bert.config.hidden_size))
    projection[1, 0], projection[3, 0] = -1, 1
    weights = {f"bert_model.{name}": tensor for name, tensor in bert.state_dict().items()}
    weights |= {"tag_projection_layer.weight": projection, "tag_projection_layer.bias": torch.zeros(len(TAGS))}
    folder = tmp_path / "archive"
    (folder / "vocabulary").mkdir(parents=True)
    torch.save(weights, folder / "weights.th")
    (folder / "vocabulary" / "labels.txt").write_text("\n".join(TAGS) + "\n")
    config = {"model": {"bert_model": tiny_encoder}, "dataset_reader": {"bert_model_name": tiny_encoder}}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_an_allennlp_archive(archive, tmp_path):
    from smallprint.udfs.annotate.roles.archive import ArchiveLabeller

    with tarfile.open(tmp_path / "srl.tar.gz", "w:gz") as packed:
        packed.add(archive, ".")
    (result,) = smallprint.roles("We collect information", srl_archive=tmp_path / "srl.tar.gz")
    assert [(verb["verb"], verb["tags"]) for verb in result["verbs"]] == [("collect", ["B-ARG0", "B-V", "B-ARG0"])]
    tags = ArchiveLabeller(archive, lambda sentence: [700]).label(Sentence("we " * 702))[700]
    assert (len(tags), tags[0], tags[700]) == (702, "O", "B-V")


def test_an_archive_cannot_run_code(archive, tmp_path):
    import torch

    class Program:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": Program()}, archive / "weights.th")
    with pytest.raises(smallprint.SmallprintError, match="more than tensors"):
        smallprint.roles("We collect information", srl_archive=archive)
    assert not (tmp_path / "ran").exists()
