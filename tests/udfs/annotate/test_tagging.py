import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from smallprint.models.folder import ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.models.work import Work
from smallprint.udfs.annotate import reuse
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.labelled import LabelledPolicy
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment
from tests.policies import BODY, CORRECT, DELETE, EXAMPLES, FAIR, cleaned

FILLER = "<h2>Security</h2>" + "".join(f"<p>Our shop {n} is locked and guarded at night.</p>" for n in range(300))


@pytest.fixture(scope="module", params=["default", "fast"])
def tagger(request):
    return Reader.of(ModelFolder.open(request.param), "mandates")


def cited(tagger, page):
    segments = cleaned(page).segments
    return {d.label: segments[d.evidence[0]].text for d in tagger.read(segments).description.disclosures if d.evidence}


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
    assert cited(tagger, FILLER + BODY)["L11"] == FAIR


def test_labels_do_not_depend_on_the_other_texts_or_tasks():
    work = Work.of(ModelFolder.open("default"))
    texts = [cleaned(page).segments for page in (BODY, BODY.replace(DELETE, "WE SELL EVERYTHING! " * 80))]
    alone = [Reader(work).read(segments) for segments in texts]
    assert alone[0].flows
    assert list(Reader(work).read_all(texts[::-1])) == alone[::-1]
    assert next(Reader(work).read_all(texts, ["mandates"])).tags == alone[0].tags


def test_scopes_and_dates_do_not_depend_on_the_other_texts():
    reader = Reader.of(ModelFolder.open("fast"), "mandates")
    texts = [cleaned(path.read_text(), name="p.md").segments for path in sorted(EXAMPLES.glob("*/*.md"))]
    texts.insert(1, [Segment("Accept all cookies", "", "dialog", 0)])
    alone = list(map(reader.read, texts))
    assert sum(any(said.included for said in each.description.statements) for each in alone) > 1
    assert sum(bool(each.description.updated) for each in alone) > 1
    assert list(reader.read_all(texts[::-1])) == alone[::-1]


def test_threads_change_no_result():
    work, segments = Work.of(ModelFolder.open("default")), cleaned(FILLER + BODY).segments
    assert Reader(work, threads=3).read(segments) == Reader(work).read(segments)


class Counting(OnnxEncoder):
    def __init__(self, work):
        super().__init__(work.model.path, threads=1)
        self.windows = []

    def run(self, windows, outputs, stretches=()):
        self.windows.append(len(windows))
        return super().run(windows, outputs, stretches)


def test_mandates_alone_skip_plain_windows_and_get_the_same_labels():
    work = Work.of(ModelFolder.open("default"))
    runtime, segments = Counting(work), cleaned(FILLER + BODY).segments
    reader = Reader(work, runtime=runtime)
    tags = reader.read(segments).tags
    assert tags
    assert next(reader.read_all([segments], ["mandates"])).tags == tags
    every, promising = runtime.windows
    assert 0 < promising < every / 2


def test_a_model_with_no_bar_for_skimming_reads_every_window():
    model = ModelFolder.open("default")
    del model.manifest["recipe"]["decision"]
    work = Work.of(model)
    runtime, segments = Counting(work), cleaned(FILLER + BODY).segments
    reader = Reader(work, runtime=runtime)
    assert reader.read(segments).tags == next(reader.read_all([segments], ["mandates"])).tags
    assert runtime.windows[0] == runtime.windows[1] > 10


def test_a_new_version_costs_only_its_changed_windows_and_gets_the_same_labels(monkeypatch):
    work = Work.of(ModelFolder.open("default"))
    runtime = Counting(work)
    old = "\n\n".join(path.read_text() for path in sorted(EXAMPLES.glob("*/*.md"))[1:])
    old, new = (cleaned(text, name="p.md").segments for text in (old, f"{old}\n\n{FAIR}"))
    reader = Reader(work, runtime=runtime)
    reader.read(old)
    assert reader.read(new) == Reader(work).read(new)
    assert runtime.windows[0] > 2 and runtime.windows[1] == 1
    monkeypatch.setattr(reuse, "_MOST_BYTES", 0)
    assert reader.read(new) == reader.read(new)
    assert runtime.windows[-1] >= runtime.windows[0]


def test_text_without_words(tagger):
    assert tagger.read([Segment("…", "", "paragraph", 0)]).tags == []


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


def test_versions_in_one_call_share_their_windows():
    work = Work.of(ModelFolder.open("default"), ["practices"])
    texts = [cleaned(BODY + ending).segments for ending in ("", "\n\nWe sell your email address.", "")]
    one_by_one, at_once = Counting(work), Counting(work)
    reader = Reader(work, runtime=one_by_one)
    assert [reader.read(segments) for segments in texts] == list(Reader(work, runtime=at_once).read_all(texts))
    assert 0 < sum(at_once.windows) == sum(one_by_one.windows)
