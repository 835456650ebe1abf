"""What each protocol makes of a result, from a router that the test controls."""

import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from fastapi.telemetry import _asgi as telemetry
from prometheus_client import REGISTRY
from starlette.testclient import TestClient

from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.moderation import routing
from spacy_gaosd.pipeline.loading import load_for_scoring
from spacy_gaosd.server import app, perspective, service
from spacy_gaosd.server.settings import LONGEST_COMMENT, Settings

from ..support.serving import ANALYZE, DETECT, LOOPBACK, about, summary

MIXED = "Hei, you silly goose."
NOTES = "Thanks for the help. "
LONGEST_TEXT = 1_000_000


class StubRouter(SimpleNamespace):
    """It flags "silly goose", doubts "hmm", takes "Hei" for Finnish and fails on "poison"."""

    def score(self, checked):
        self.seen += [one.text for one in checked]
        return [self._judge(one.text) if one.is_scored else one for one in checked]

    def _judge(self, text):
        if "poison" in text:
            raise ValueError(text)
        spans = [ToxicSpan(*one.span(), 0.9, "insult") for one in re.finditer("silly goose", text)]
        score = 0.9 if spans else 0.6 if "hmm" in text else 0.01
        result = Result(text, "ok", {"toxic": score, "insult": score}, bool(spans), spans)
        is_foreign = "Hei" in text
        return (
            result._replace(status="unsupported_language", language="fi") if is_foreign else result
        )


@pytest.fixture(scope="module")
def nlp():
    return load_for_scoring("fast")


@pytest.fixture
def router(nlp, monkeypatch):
    stub = StubRouter(nlp=nlp, languages=["en"], seen=[])
    monkeypatch.setattr(service.Router, "load", lambda **_: stub)
    return stub


@contextmanager
def calling(**settings):
    with TestClient(app.create_app(Settings(**settings)), f"http://{LOOPBACK}") as client:
        yield lambda path, body, **headers: client.post(path, json=body, headers=headers).json()


@pytest.fixture
def post(router):
    with calling() as call:
        yield call


def analyze(post, text):
    return post("/v1/analyze", {"texts": [text]})["results"][0]


def detect(post, text, **parameters):
    [found] = post(DETECT, {"contents": [text], "detector_params": parameters})
    return [(one["detection"], one["text"], one["score"]) for one in found]


def test_our_protocol_keeps_a_flag_in_an_unsupported_language(post):
    def count():
        return REGISTRY.get_sample_value("gaosd_texts_total", {"outcome": "flagged"}) or 0

    before, result = count(), analyze(post, MIXED)
    assert count() == before + 1
    assert (result["status"], result["flagged"]) == ("unsupported_language", True)
    assert (result["scores"]["toxic"], result["masked"]) == (0.9, None)
    assert [span["text"] for span in result["spans"]] == ["silly goose"]


def test_openais_protocol_keeps_it(post):
    [result] = post("/v1/moderations", {"input": MIXED})["results"]
    assert (result["flagged"], result["categories"]["harassment"]) == (True, True)
    assert result["category_scores"]["harassment"] == 0.9
    assert result["toxic_status"] == "unsupported_language"


def test_the_detector_keeps_it(post):
    unread = ("unsupported_language", MIXED, 0)
    assert detect(post, MIXED) == [("insult", "silly goose", 0.9), unread]
    assert detect(post, MIXED, threshold=0.8) == [("insult", "silly goose", 0.9), unread]
    assert detect(post, MIXED, threshold=0.95) == [unread]


@pytest.mark.parametrize(
    "options", [{}, {"languages": ["sv"]}, {"dropUnsupportedAttributes": True}]
)
def test_perspectives_protocol_keeps_it(post, options):
    reply = post(ANALYZE, about(MIXED, **options))
    assert summary(reply) == summary(post(ANALYZE, about("You silly goose.")))
    assert reply["detectedLanguages"] == ["fi"]
    assert not post(ANALYZE, about("Hei.", **options)).get("attributeScores")


def test_the_detector_reports_only_what_is_flagged_unless_it_is_given_a_threshold(post):
    assert detect(post, "Well, hmm.") == []
    assert detect(post, "Well, hmm.", threshold=0.5) == [("toxic", "Well, hmm.", 0.6)]


@pytest.mark.parametrize("filler", [NOTES, "word ", "!", " "])
def test_a_long_text_is_scored_in_parts_and_gets_one_result(post, router, filler):
    # A cut at the greatest length would fall inside the first insult.
    start = (filler * LONGEST_COMMENT)[: LONGEST_COMMENT - 4]
    text = f"{start} silly goose. ".ljust(LONGEST_COMMENT + 20)
    text = (text + filler * LONGEST_TEXT)[: LONGEST_TEXT - 15] + ". A silly goose"
    result = analyze(post, text)
    assert (result["status"], result["flagged"], result["scores"]["toxic"]) == ("ok", True, 0.9)
    assert result["masked"] == text.replace("silly goose", "***** *****")
    assert max(map(len, router.seen)) <= LONGEST_COMMENT


def test_a_part_that_was_not_checked_gives_the_whole_text_its_status(post):
    assert analyze(post, NOTES * 1100 + "Hei.")["status"] == "unsupported_language"
    assert analyze(post, "Hei. " + NOTES * 1100 + "poison")["status"] == "failed"
    assert (
        "failed" in post("/v1/moderations", {"input": NOTES * 1100 + "poison"})["error"]["message"]
    )


def test_a_text_past_the_limit_never_reaches_the_model(post, router):
    text = "a" * (LONGEST_TEXT + 1)
    assert post(DETECT, {"contents": ["Hi", text]}) == {
        "code": 422,
        "message": "Text 1 has more than 1,000,000 characters.",
    }
    assert router.seen == []


@pytest.mark.parametrize(
    ("fallback", "at_first", "at_last"), [(None, 1, 2), ("multilingual", 2, 2), ("none", 1, 1)]
)
def test_a_worker_loads_a_second_pipeline_when_asked_or_needed(
    fallback, at_first, at_last, nlp, monkeypatch
):
    monkeypatch.setattr(routing, "load_for_scoring", load := MagicMock(return_value=nlp))
    with calling(fallback=fallback) as post:
        assert summary(post(ANALYZE, about(NOTES))) < 0.5
        assert load.call_count == at_first
        analyze(post, "Muchas gracias por la ayuda, amigo.")
        assert load.call_count == at_last


def test_an_opentelemetry_provider_is_told_nothing(router, monkeypatch):
    provider = MagicMock()
    monkeypatch.setattr(telemetry.trace, "get_tracer_provider", lambda: provider)
    monkeypatch.setattr(telemetry.metrics, "get_meter_provider", lambda: provider)
    monkeypatch.setattr(telemetry, "get_logger_provider", lambda: provider)
    with calling(keys=["secret"]) as post:
        assert summary(post(f"{ANALYZE}?key=secret", about(MIXED))) > 0.5
    assert provider.mock_calls == []


def test_a_tracing_agents_middleware_sees_no_key_in_the_address(router, monkeypatch):
    queries, make = [], app.FastAPIOffline

    def record(inner):
        async def call(scope, receive, send):
            if scope["type"] == "http":
                queries.append(scope["query_string"])
            await inner(scope, receive, send)

        return call

    def make_traced(**options):
        made = make(**options)
        made.add_middleware(record)
        return made

    monkeypatch.setattr(app, "FastAPIOffline", make_traced)
    with calling(keys=["secret"]) as post:
        assert summary(post(f"{ANALYZE}?key=secret", about(MIXED))) > 0.5
    assert queries == [b""]


def test_an_error_is_logged_without_the_comment_that_it_quotes(post, monkeypatch, caplog):
    monkeypatch.setattr(perspective, "split_sentences", int)
    reply = post(ANALYZE, about("A private remark.", spanAnnotations=True))
    assert reply["error"]["status"] == "INTERNAL"
    assert "ValueError" in caplog.text
    assert "private" not in caplog.text
