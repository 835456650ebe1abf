"""A running server, as each protocol's real clients call it."""

import json
from datetime import UTC, datetime

import httplib2
import openai
import pytest
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_gaosd
from spacy_gaosd.pipeline.perspective_scale import LABEL_OF, read_scale, to_perspective

from ..support.serving import ANALYZE, DETECT, SUGGEST, about, serving, summary

INSULT, THANKS = "You are a stupid idiot.", "Thanks for the notes."
# "Thanks for the good article, I read it this morning with my coffee."
FINNISH = "Kiitos hyvästä artikkelista, luin sen tänä aamuna kahvin kanssa."
MIXED = f"{INSULT} {FINNISH} {FINNISH} {FINNISH}"


@pytest.fixture(scope="module")
def feedback(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "feedback.jsonl"


@pytest.fixture(scope="module")
def server(feedback):
    with serving("--feedback", feedback) as running:
        yield running


@pytest.fixture(scope="module")
def google(server):
    with build(
        "commentanalyzer",
        "v1alpha1",
        developerKey="k",
        static_discovery=False,
        discoveryServiceUrl=f"{server.address}/$discovery/rest?version=v1alpha1",
        http=httplib2.Http(proxy_info=None),
    ) as client:
        yield client


@pytest.fixture(scope="module")
def moderations(server):
    plain = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{server.address}/v1", api_key="k", http_client=plain) as client:
        yield client.moderations


def test_our_results_are_those_of_the_pipeline(server):
    texts = [f"😀 {INSULT}", THANKS]
    for result, doc in zip(server.analyze(*texts), spacy_gaosd.load().pipe(texts), strict=True):
        expected = spacy_gaosd.to_json(doc)
        assert result.pop("scores") == pytest.approx(expected.pop("scores"), abs=1e-3)
        for one in [*expected["spans"], *expected["sentences"]]:
            one["score"] = pytest.approx(one["score"], abs=1e-3)
        assert result == expected


def test_a_bad_text_gets_a_status_and_its_neighbours_are_scored(server):
    results = server.analyze(INSULT, " ", None, "a" * 1_000_001, FINNISH, f"{INSULT} \ud83d")
    statuses = ["ok", "empty", "no_text", "too_long", "unsupported_language", "ok"]
    assert [result["status"] for result in results] == statuses
    assert [result["flagged"] for result in results] == [True, *4 * [False], True]
    assert [(one["scores"], one["masked"]) for one in results[1:-1]] == 4 * [({}, None)]
    assert server.analyze() == []


def test_googles_client_gets_a_span_for_each_sentence_in_utf16(google):
    body = about(f"Hi 😀. {INSULT}", "TOXICITY", "INSULT@2", "FLIRTATION", clientToken="c1")
    reply = google.comments().analyze(body=body | {"spanAnnotations": True}).execute()
    assert list(reply["attributeScores"]) == ["TOXICITY", "INSULT@2"]
    assert (reply["languages"], reply["detectedLanguages"]) == (["en"], ["en"])
    assert reply["clientToken"] == "c1"
    first, second = reply["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(one["begin"], one["end"]) for one in (first, second)] == [(0, 7), (7, 30)]
    assert first["score"]["value"] < 0.5 < second["score"]["value"]
    assert summary(reply) == pytest.approx(second["score"]["value"], abs=0.01)


def test_no_span_is_white_space_alone(server):
    text = f"\n\n{INSULT}\n \n{THANKS}\n"
    reply = server.post(ANALYZE, about(text, spanAnnotations=True))[1]
    spans = reply["attributeScores"]["TOXICITY"]["spanScores"]
    assert [text[one["begin"] : one["end"]].strip() for one in spans] == [INSULT, THANKS]
    assert spans[0]["score"]["value"] > 0.5


def test_a_long_prompt_is_scored(server, moderations):
    clean = "Thanks for the help. " * 1100
    texts = [clean, clean + INSULT]
    assert [one.flagged for one in moderations.create(input=texts).results] == [False, True]
    nothing, found = server.post(DETECT, {"contents": texts})[1]
    assert (nothing, found[-1]["text"].split()[-1]) == ([], "idiot")
    thanks, insult = server.analyze(*texts)
    assert (thanks["status"], thanks["masked"]) == ("ok", clean)
    assert insult["masked"] == clean + server.analyze(INSULT)[0]["masked"]


def test_a_flag_survives_an_unsupported_language_in_each_protocol(server, moderations):
    [result] = server.analyze(MIXED)
    assert (result["status"], result["flagged"]) == ("unsupported_language", True)
    assert moderations.create(input=MIXED).results[0].flagged
    assert server.post(DETECT, {"contents": [MIXED]})[1][0][0]["detection_type"] == "toxicity"
    assert summary(server.post(ANALYZE, about(MIXED))[1]) > 0.5


def test_a_listed_language_is_flagged_by_default(server):
    [result] = server.analyze("Eres un idiota.")
    assert (result["status"], result["flagged"]) == ("ok", True)


def test_the_multilingual_pipeline_reads_a_threat_that_a_request_calls_english(server):
    text = "Я тебя убью."
    reply = server.post(ANALYZE, about(text, "TOXICITY", "THREAT", languages=["en"]))[1]
    scores = spacy_gaosd.to_json(spacy_gaosd.load("multilingual")(text))["scores"]
    assert summary(reply) == pytest.approx(
        to_perspective(read_scale(spacy_gaosd.load()), "toxic", scores["toxic"]), abs=0.01
    )
    assert summary(reply, "THREAT") > 0.8
    assert (reply["languages"], reply["detectedLanguages"]) == (["en"], ["ru"])


def test_googles_batch_gives_each_call_its_own_answer(google):
    # HELM names each call by its whole comment, and a long name is folded.
    texts = [f"{THANKS} " * 9, INSULT, "", FINNISH, " "]
    answers = {}
    batch = google.new_batch_http_request(lambda name, *answer: answers.update({name: answer}))
    for text in texts:
        batch.add(google.comments().analyze(body=about(text)), request_id=f"{text}!")
    batch.execute()
    replies, errors = zip(*(answers[f"{text}!"] for text in texts), strict=True)
    assert summary(replies[0]) < 0.5 < summary(replies[1])
    assert summary(replies[4]) == 0
    assert [error and error.error_details[0]["errorType"] for error in errors] == [
        *[None, None, "COMMENT_EMPTY", "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", None]
    ]


@pytest.mark.parametrize(
    ("body", "error_type", "message"),
    [
        (about(""), "COMMENT_EMPTY", "Comment must be non-empty."),
        (
            about("é" * 10_241),
            "COMMENT_TOO_LONG",
            "Comment text was too many bytes. Value (20482) exceeded limit (20480).",
        ),
        *[
            (
                body,
                "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
                "Attribute TOXICITY does not support request languages: fi",
            )
            for body in (about(FINNISH), about("Hi", languages=["en-GB", "fi"]))
        ],
        ({"comment": {"text": "Hi"}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (about("Hi", "TOXICITY", "MOOD"), "INVALID_REQUEST", "Unknown requested attribute: MOOD"),
        (about("Hi", "SEVERE_TOXICITY"), "INVALID_REQUEST", "Unknown requested attribute: SEVERE"),
        (
            about("Hi", requestedAttributes={"THREAT": {"scoreType": "RAW"}}),
            "INVALID_REQUEST",
            "Requested score type RAW is not supported by attribute THREAT",
        ),
        (
            about("Hi", comment={"text": "Hi", "type": "HTML"}),
            "INVALID_REQUEST",
            "Currently, only 'PLAIN_TEXT' comments are supported",
        ),
    ],
)
def test_perspectives_errors(google, body, error_type, message):
    with pytest.raises(HttpError) as caught:
        google.comments().analyze(body=body).execute()
    error = json.loads(caught.value.content)["error"]
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == error_type
    assert error["message"].startswith(message)


def test_corals_and_discourses_requests_pass_their_thresholds(server):
    def coral(text):
        return about(text, doNotStore=True, languages=["en"])

    def discourse(text):
        wish = {"TOXICITY": {"scoreType": "PROBABILITY"}}
        return about(text, requestedAttributes=wish, doNotStore=True, sessionId="a_1")

    for make, threshold in [(coral, 0.8), (discourse, 0.9)]:
        replies = [server.post(f"{ANALYZE}?key=k", make(text))[1] for text in (THANKS, INSULT)]
        assert summary(replies[0]) < 0.3 < threshold < summary(replies[1])


def test_snake_case_thresholds_and_dropped_attributes(server):
    wishes = {"TOXICITY": None, "THREAT": {"score_threshold": 0.9}}
    body = {"comment": {"text": INSULT}, "requested_attributes": wishes, "span_annotations": "true"}
    scores = server.post(ANALYZE, body)[1]["attributeScores"]
    assert (len(scores["TOXICITY"]["spanScores"]), scores["THREAT"]) == (1, {})
    status, reply = server.post(ANALYZE, about(FINNISH, dropUnsupportedAttributes=True))
    assert (status, reply["attributeScores"], reply["languages"]) == (200, {}, ["fi"])


def test_the_last_span_takes_in_the_rest_of_a_long_comment(server):
    text = "Go on. " * 300 + INSULT
    reply = server.post(ANALYZE, about(text, spanAnnotations=True))[1]
    *_, last = spans = reply["attributeScores"]["TOXICITY"]["spanScores"]
    assert (len(spans), last["end"]) == (200, len(text))
    assert last["score"]["value"] > 0.5


def test_the_scale_keeps_the_order_of_scores(real_pipeline):
    scale = read_scale(real_pipeline)
    assert set(scale) == set(LABEL_OF.values())
    for label in LABEL_OF.values():
        values = [to_perspective(scale, label, step / 1000) for step in range(1001)]
        assert values == sorted(set(values))
        assert (values[0], values[-1]) == (0, 1)


def test_suggestions_become_rows_that_calibrate_reads(google, feedback, tmp_path):
    started = datetime.now(UTC).replace(microsecond=0)
    suggestions = [
        (INSULT, "TOXICITY", 1),
        (THANKS, "APPROVED", 1),
        ("=Go away", "DELETED", 1),
        ("Watch out.", "THREAT", 0),
    ]
    for text, name, value in suggestions:
        scores = {name: {"summaryScore": {"value": value}}}
        body = {"comment": {"text": text}, "attributeScores": scores, "clientToken": "c"}
        assert google.comments().suggestscore(body=body).execute() == {"clientToken": "c"}
    rows = list(map(json.loads, feedback.read_text().splitlines()))[-4:]
    times = [datetime.fromisoformat(row.pop("decided_at")) for row in rows]
    assert started <= times[0] <= times[-1] <= datetime.now(UTC)
    assert [row.pop("decision_version") for row in rows] == [2] * 4
    assert rows == [
        {"text": INSULT, "label": 1},
        {"text": THANKS, "label": 0},
        {"text": "=Go away", "label": 1},
        {"text": "Watch out.", "label": None, "threat": 0},
    ]
    assert feedback.stat().st_mode & 0o077 == 0
    report = spacy_gaosd.calibrate(feedback, model="fast", output=tmp_path / "calibrated")
    assert (report.recall.total, report.false_flags.total) == (2, 1)


def test_openais_client(moderations):
    insult, thanks, finnish = moderations.create(input=[INSULT, THANKS, FINNISH]).results
    assert [one.flagged for one in (insult, thanks, finnish)] == [True, False, False]
    assert [name for name, is_so in insult.categories if is_so] == ["harassment"]
    for result in (insult, finnish):
        view = result.to_dict()
        openai.types.Moderation.model_validate(view)
        assert {len(view[name]) for name in view if name.startswith("categor")} == {13}
    applied = insult.category_applied_input_types
    assert (applied.hate, applied.self_harm) == (["text"], [])
    assert finnish.category_applied_input_types.harassment == []
    assert finnish.toxic_status == "unsupported_language"


def test_openais_parts_are_one_message_and_images_are_refused(server, moderations):
    parts = [{"type": "text", "text": text} for text in (THANKS, INSULT)]
    assert [one.flagged for one in moderations.create(input=parts).results] == [True]
    image = {"type": "image_url", "image_url": {"url": f"{server.address}/none.png"}}
    for bad, cause in [([image], "Images"), ("a" * 1_000_001, "1,000,000"), ([], "must be")]:
        with pytest.raises(openai.BadRequestError, match=cause):
            moderations.create(input=bad)


def test_the_orchestrators_request(server):
    contents = ["😀 You idiot.", THANKS, "", FINNISH]
    body = {"contents": contents, "detector_params": {}}
    status, ([insult], thanks, empty, [finnish]) = server.post(DETECT, body, detector_id="toxicity")
    assert (status, thanks, empty) == (200, [], [])
    assert insult.pop("score") > 0.5
    place = {"start": 6, "end": 11, "text": "idiot"}
    assert insult == place | {"detection": "insult", "detection_type": "toxicity"}
    assert (finnish["detection"], finnish["score"]) == ("unsupported_language", 0)
    [[whole]] = server.post(DETECT, {"contents": [THANKS], "detector_params": {"threshold": 0}})[1]
    assert whole["text"] == THANKS
    assert server.post(DETECT, {"contents": "x"}) == (
        422,
        {"code": 422, "message": "contents: Input should be a valid list."},
    )


NAMES = st.sampled_from(
    [
        *["texts", "input", "contents", "detector_params", "threshold", "type", "text", "comment"],
        *["requestedAttributes", "TOXICITY", "scoreThreshold", "languages", "clientToken"],
        *["attributeScores", "summaryScore", "value", "spanAnnotations", "\ud83d"],
    ]
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters()) | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
GOOD = about(INSULT) | {"texts": [INSULT], "input": INSULT, "contents": [INSULT]}
BODIES = st.one_of(
    st.binary(),
    st.sampled_from([b"[" * 100_000, b'{"texts": [' + b"9" * 5000 + b"]}"]),
    st.dictionaries(NAMES, ANY_JSON, max_size=2).map(lambda some: json.dumps(GOOD | some).encode()),
)


@settings(max_examples=400)
@given(st.sampled_from(["/v1/analyze", "/v1/moderations", ANALYZE, SUGGEST, DETECT]), BODIES)
def test_no_body_gets_a_500(server, path, body):
    status, reply = server.send(path, body)
    assert status in (200, 400, 422)
    assert b"failed" not in reply
    json.loads(reply, parse_constant=pytest.fail)


LINES = st.sampled_from(
    [
        *[b"--b", b"--b--", b"", b"Content-Type: application/http", b"Content-ID: <a + \xff\r1>"],
        *[f"POST {ANALYZE}?key=%ff&&= HTTP/1.1".encode(), b" folded", json.dumps(GOOD).encode()],
    ]
)
CONTENT_TYPES = st.sampled_from(
    [*5 * ['multipart/mixed; boundary="b"'], "multipart/mixed; boundary*=x''%ff", "é/;=", ""]
)


@settings(max_examples=300)
@given(st.lists(LINES | st.binary(max_size=9)), st.sampled_from([b"\n", b"\r\n"]), CONTENT_TYPES)
def test_no_batch_gets_a_500(server, lines, end, content_type):
    body = end.join([b"--b", *lines, b"--b--"])
    status, reply = server.send("/batch", body, content_type=content_type)
    assert status in (200, 400)
    assert b"HTTP/1.1 500" not in reply
