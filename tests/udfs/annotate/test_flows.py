import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smallprint.conf.lexicon import load_lexicon
from smallprint.jobs.evaluate.scores import flows_of
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.annotate.flows.by_roles import role_drafts, without_nested
from smallprint.udfs.annotate.flows.flow import finish
from smallprint.udfs.annotate.flows.hmm import Hmm
from smallprint.udfs.annotate.flows.labelled import PARAMETERS, FlowExample
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import is_negated
from smallprint.udfs.evaluate.flows import score_flows
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Sentence
from tests.policies import cleaned

GLOSSARY = Glossary(load_lexicon())
SHARE = "We share your location with advertisers when you use the app."


def reader_for(method):
    return Reader(Work.of(ModelFolder.open("default"), "flows", method))


@pytest.fixture(scope="module")
def reader():
    return reader_for(None)


def said(flow, parameter):
    return " ".join(flow[parameter]).lower()


def test_a_flow_with_its_offsets_and_kinds(reader):
    (flow,) = flows_of(reader, SHARE)
    assert (flow["verb"], flow["negated"], flow["sender"], flow["receiver"]) == (
        "share",
        False,
        ["We"],
        ["advertisers"],
    )
    assert (flow["subject"], flow["transmission_principle"]) == (["your"], ["when you use the app"])
    assert (flow["action"], flow["categories"], flow["receiver_kinds"]) == ("send", ["geolocation"], ["advertisers"])
    assert [SHARE[each["start"] : each["end"]] for each in flow["offsets"]] == [
        p for name in PARAMETERS for p in flow[name]
    ]
    assert (flow["omits"], flow["tangled"]) == ([], False)


def test_a_passive(reader):
    (flow,) = flows_of(reader, "Your email address may be shared with our service providers.")
    assert ("email address" in said(flow, "attribute"), flow["receiver_kinds"]) == (True, ["service_providers"])
    assert flow["omits"] == ["sender", "transmission_principle"]


def test_the_agent_after_a_row_of_passive_verbs_is_no_receiver(reader):
    text = "We require of each vendor that your information is not shared, sold, or used by the vendor."
    sending = [flow for flow in flows_of(reader, text) if flow["action"] == "send"]
    assert [(flow["verb"], flow["negated"], flow["receiver"]) for flow in sending] == [
        ("share", True, []),
        ("sell", True, []),
    ]


def test_coordinated_verbs_point_different_ways(reader):
    collect, share = flows_of(reader, "We collect and share your location data with advertising partners.")
    assert (collect["verb"], collect["receiver"], collect["sender"]) == ("collect", ["We"], [])
    assert (share["verb"], share["sender"], share["receiver"]) == ("share", ["We"], ["advertising partners"])
    assert collect["attribute"] == share["attribute"] != []


def test_each_clause_keeps_its_own_phrases_and_negation(reader):
    sell, share = flows_of(reader, "We never sell your name, but we share your IP address with analytics providers.")
    assert (sell["verb"], sell["negated"], sell["receiver"], "name" in said(sell, "attribute")) == (
        "sell",
        True,
        [],
        True,
    )
    assert (share["negated"], share["receiver_kinds"], "name" in said(share, "attribute")) == (
        False,
        ["analytics"],
        False,
    )


@pytest.mark.parametrize(
    ("lead_in", "items", "parameter", "negated"),
    [
        ("We collect the following information:", ["your email address", "precise location"], "attribute", False),
        ("We do not share your personal information with:", ["advertisers", "data brokers"], "receiver", True),
        (
            "We use your personal information to:",
            ["process your orders", "prevent fraud"],
            "transmission_principle",
            False,
        ),
    ],
)
def test_a_list_under_a_lead_in(reader, lead_in, items, parameter, negated):
    page = (
        f"<p>{lead_in}</p><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul><h2>Contact</h2><p>Write to us.</p>"
    )
    lead, *listed = reader.read(cleaned(page).segments).flows
    assert [flow["position"] for flow in listed] == [1, 2]
    for flow, item in zip(listed, items, strict=True):
        assert (flow["verb"], flow["negated"]) == (lead["verb"], negated)
        assert item.split()[-1] in said(flow, parameter)
        assert {each["position"] for each in flow["offsets"]} == {0, flow["position"]}


def test_a_denial_with_an_exception_is_a_flow_on_that_condition_but_never_a_sale(reader):
    shares = flows_of(reader, "We do not share your personal information unless you give us your consent.")
    assert shares
    assert all(said(share, "transmission_principle").startswith("unless") for share in shares)
    sales = flows_of(reader, "We do not sell your personal information unless you give us your consent.")
    assert {sale["negated"] for sale in sales} == {True}


def test_a_sentence_past_the_encoders_length(reader):
    text = f"We collect your {'browser type, IP address, device ID, ' * 24}and your passport number."
    assert len(reader._encoder.packer.offsets(text)) > 200
    flows = reader.read([Segment(text, "", "paragraph", 0)]).flows
    assert any("passport" in said(flow, "attribute") for flow in flows)
    assert all(flow["tangled"] for flow in flows)


def test_no_verb_and_no_flow(reader):
    (flow,) = flows_of(reader, "Device information, such as your IP address, browser type and operating system.")
    assert (flow["verb"], "ip address" in said(flow, "attribute")) == ("", True)
    assert flows_of(reader, "Please write to us with any questions about this policy.") == []


@settings(deadline=None, max_examples=25)
@given(
    st.lists(
        st.sampled_from(["We", "share", "not", "your", "data", ",", "İ", "😀", "\u0301", "n't", ":", "("]),
        min_size=1,
        max_size=12,
    )
)
def test_phrases_are_always_the_texts_own(reader, words):
    text = " ".join(words)
    for flow in reader.read([Segment(text, "", "paragraph", 0)]).flows:
        assert all(phrase and phrase in text for name in PARAMETERS for phrase in flow[name])


@pytest.mark.parametrize("method", ["bert", "hmm", "dp", "srl", "ci-srl"])
def test_each_method_reads_a_plain_statement(method):
    if method == "dp":
        pytest.importorskip("en_core_web_sm")
    flow = flows_of(reader_for(method), "We may share your personal information with advertisers.")[0]
    assert (flow["verb"], flow["sender"], "personal information" in said(flow, "attribute")) == ("share", ["We"], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We never SELL it", True),
        ("We don’t rent, trade or otherwise SELL it", True),
        ("We do not and will not knowingly SELL it", True),
        ("No data is ever SOLD", True),
        ("Under no circumstances do we SELL it", True),
        ("We SELL no data", True),
        ("We no longer SELL it", True),
        ("Vendors are prohibited from SELLING it", True),
        ("We not only SELL it", False),
        ("We do not rent it, and we SELL it", False),
        ("If you do not SELL it", False),
        ("Including but not limited to what we SELL", False),
        ("No matter where you live it is SOLD", False),
    ],
)
def test_negation(text, expected):
    sentence = Sentence(text)
    verb = next(at for at, word in enumerate(sentence.words) if word.isupper() and len(word) > 2)
    assert is_negated(sentence.lower, verb, GLOSSARY) == expected


class GivenRoles:
    def label(self, sentence, among):
        return {
            1: "B-ARG0 B-V B-ARG1 I-ARG1 B-ARG2 I-ARG2 B-ARGM-TMP I-ARGM-TMP I-ARGM-TMP I-ARGM-TMP I-ARGM-TMP".split(),
            8: "O O O O O O O B-ARG0 B-V B-ARG1 B-ARG2".split(),
        }


def test_roles_by_the_verbs_direction_and_without_nested_verbs():
    sentence = Sentence("We collect your logs from apps when you send friends posts")

    def rows(drafts):
        return [flow.row([sentence.text], GLOSSARY) for flow in finish(drafts, sentence, 0, GLOSSARY)]

    collect, send = rows(drafts := role_drafts(sentence, GivenRoles(), GLOSSARY))
    assert (collect["receiver"], collect["sender"], collect["subject"]) == (["We"], ["apps"], ["your"])
    assert send["sender"] == ["you"]
    assert rows(without_nested(drafts)) == [collect]


@pytest.mark.parametrize(
    "text",
    [
        "We transfer information about you if the shop is acquired by another company.",
        "We may also disclose user information when we believe the law requires it.",
    ],
)
def test_the_hmm_does_not_take_who_sends_for_the_receiver(text):
    flow = flows_of(Reader.of(ModelFolder.open("fast"), "flows"), text)[0]
    assert flow["sender"] == ["We"]
    assert "we" not in map(str.lower, flow["receiver"])


def test_the_hmm_finds_the_best_of_all_paths():
    spans = {"sender": [(0, 2)], "attribute": [(9, 13)], "receiver": [(19, 23)], "transmission_principle": []}
    hmm = Hmm.fit([FlowExample("we share data with them", True, spans)] * 2)
    arrays, words = hmm.arrays(), ["we", "share", "unseen", "them"]
    rows = [list(arrays["words"]).index(word) if word != "unseen" else -1 for word in words]

    def chance(tags):
        padded = (6, 6, *tags)
        return sum(
            arrays["transitions"][padded[at : at + 3]] + arrays["emissions"][rows[at], tags[at]] for at in range(4)
        )

    assert chance(hmm.tags_of_all([words])[0]) == pytest.approx(max(map(chance, np.ndindex(6, 6, 6, 6))))


@pytest.mark.parametrize(
    ("receiver", "kinds"),
    [("us", ("first_party",)), ("vendors who work for us", ("service_providers",)), ("the police", ("government",))],
)
def test_kinds_of_receiver(receiver, kinds):
    assert GLOSSARY.receiver_kinds(receiver) == kinds


def test_scores_by_word_and_by_phrase():
    statements = [
        FlowExample("email address and name", True, {"attribute": [(0, 13), (18, 22)]}),
        FlowExample("none", False, {}),
    ]
    scores = score_flows(lambda text: [{"attribute": ["the email", "age"], "negated": False}], statements)
    assert scores["by_word"] == {"attribute": {"precision": 0.5, "recall": 0.333, "f1": 0.4}}
    assert (scores["phrase_f1"], scores["flows_where_none"]) == (0.5, 1)
