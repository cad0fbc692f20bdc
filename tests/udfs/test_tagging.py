import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from smallprint.models.folder import ModelFolder
from smallprint.models.runtime import OnnxEncoder
from smallprint.models.work import Work
from smallprint.udfs.labelled import LabelledPolicy
from smallprint.udfs.reader import Reader
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging import reuse
from smallprint.udfs.tagging.windows import Packer
from tests.policies import BODY, CORRECT, DELETE, EXAMPLES, FAIR, cleaned


@pytest.fixture(scope="module", params=["default", "fast"])
def tagger(request):
    return Reader.of(ModelFolder.open(request.param), "mandates")


def cited(tagger, page):
    segments = cleaned(page).segments
    return {d.label: segments[d.evidence[0]].text for d in tagger.read(segments).tags.disclosures if d.evidence}


def test_cites_the_right_sentence_and_misses_it_once_removed(tagger):
    for mandate, sentence in (("L5", DELETE), ("L6", CORRECT), ("L11", FAIR)):
        assert cited(tagger, BODY)[mandate] == sentence
        assert mandate not in cited(tagger, BODY.replace(sentence, ""))


def test_a_table_of_contents_is_not_the_evidence(tagger):
    contents = "<ul><li><a href='#d'>Your right to request that we delete your personal information</a></li></ul>"
    assert cited(tagger, contents + BODY)["L5"] == DELETE


def test_nothing_is_sold_where_no_sale_is_mentioned(tagger):
    assert "L2" not in cited(tagger, BODY)


def test_the_end_of_a_long_policy_is_read(tagger):
    filler = "".join(
        f"<p>Our shop number {number} opens early and bakes fresh bread daily.</p>" for number in range(300)
    )
    assert cited(tagger, filler + BODY)["L11"] == FAIR


def test_labels_do_not_depend_on_the_other_texts_or_tasks():
    work = Work.of(ModelFolder.open("default"))
    texts = [cleaned(page).segments for page in (BODY, BODY.replace(DELETE, "WE SELL EVERYTHING! " * 80))]
    alone = [Reader(work).read(segments) for segments in texts]
    assert alone[0].flows
    assert list(Reader(work).read_all(texts[::-1])) == alone[::-1]
    assert next(Reader(work).read_all(texts, ["mandates"])).tags == alone[0].tags


def test_a_new_version_costs_only_its_changed_windows_and_gets_the_same_labels(monkeypatch):
    work, read = Work.of(ModelFolder.open("default")), []

    class Counting(OnnxEncoder):
        def run(self, windows, outputs):
            read.append(len(windows))
            return super().run(windows, outputs)

    old = "\n\n".join(path.read_text() for path in sorted(EXAMPLES.glob("*/*.md"))[1:])
    old, new = (cleaned(text, name="p.md").segments for text in (old, f"{old}\n\n{FAIR}"))
    reader = Reader(work, runtime=Counting(work.model.path, threads=1))
    reader.read(old)
    assert reader.read(new) == Reader(work).read(new)
    assert read[0] > 2 and read[1] == 1
    monkeypatch.setattr(reuse, "_MOST_BYTES", 0)
    assert reader.read(new) == reader.read(new)
    assert read[-1] >= read[0]


def test_text_without_words(tagger):
    assert tagger.read([Segment("…", "", "paragraph", 0)]).tags.labels == []


PACKER = Packer(Tokenizer.from_file(str(ModelFolder.open("default").path / "tokenizer.json")), 48)
PHRASE = st.lists(st.sampled_from(["we", "sell:", "[SEP]", "antidisestablishment"]), min_size=1, max_size=70).map(
    " ".join
)


@settings(deadline=None)
@given(st.lists(st.tuples(PHRASE, PHRASE, st.sampled_from(["heading", "paragraph", "item", "cell"])), max_size=8))
def test_windows_hold_every_token_once(parts):
    segments = [Segment(*part, at) for at, part in enumerate(parts)]
    gathered = [[] for _ in segments]
    for window in PACKER.pack(segments):
        assert len(window.tokens) <= 48
        for position, start, end in window.pieces:
            gathered[position] += window.tokens[start:end]
    assert gathered == PACKER.tokens([segment.text for segment in segments])


def test_targets_are_the_share_of_annotators():
    segments = cleaned(BODY).segments
    policy = LabelledPolicy("p", "g", segments, {"a": {"L5": [DELETE.upper()]}, "b": {"L5": [DELETE], "L11": [FAIR]}})
    targets = {segment.text: row for segment, row in zip(segments, policy.targets, strict=True)}
    assert (targets[DELETE][4], targets[FAIR][10], targets[FAIR][4]) == (1, 0.5, 0)
