"""Perspective's protocol: analyze, suggestscore, batch and discovery."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import accumulate, islice, pairwise
from typing import Any

from fastapi import Request

from ..core.languages import is_among
from ..core.posts import is_toxic
from ..core.results import TOXIC, Result
from ..core.sentences import split_sentences
from ..moderation.decisions import DECIDED_AT, DECISION_FORMAT, VERSION
from ..pipeline.perspective_scale import to_perspective
from .long_texts import check_length
from .multipart import Part, describe_batch, read_parts, write_parts
from .perspective_replies import (
    AnalyzeCommentResponse,
    PerspectiveError,
    SuggestCommentScoreResponse,
)
from .perspective_requests import (
    AnalyzeCommentRequest,
    SuggestCommentScoreRequest,
    invalid,
    label_of,
)
from .protocol import Protocol, list_keys, read_keys
from .refusal import Refusal, log_failure, parse
from .service import Service, require_no_failure

_ANALYZE, _SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}
_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
# The last span of a comment takes in the sentences past this.
_MOST_SPANS = 200
_MOST_SPANS_IN_A_BATCH = 20_000
# Coral names a moderator's decision where an attribute would be.
_DECISIONS = {"APPROVED": 0.0, "DELETED": 1.0}


def _word_refusal(refusal: Refusal) -> object:
    code, details = refusal.status, {"@type": _ERROR, "errorType": "INVALID_REQUEST"}
    error = {
        "code": code,
        "message": f"Quota exceeded. {refusal.message}" if code == 429 else refusal.message,
        "status": _STATUSES.get(code, "INVALID_ARGUMENT"),
        "details": [] if code in _STATUSES else [details | refusal.details],
    }
    return {"error": error}


PROTOCOL = Protocol("perspective", _word_refusal, PerspectiveError)


class _Question:
    """A checked request to analyze. Its `texts` are the comment, and then any sentences."""

    def __init__(self, service: Service, body: bytes) -> None:
        self._asked, self._languages = parse(AnalyzeCommentRequest, body), service.languages
        self._scale, text = service.perspective_scale, self._asked.checked_text()
        self._attributes = self._asked.checked_attributes(service.labels)
        sentences = split_sentences(text) if self._asked.span_annotations else []
        # White space never gets a span of its own, as HELM reads only the first span.
        starts = [a for a, b in sentences if not text[a:b].isspace()]
        self._spans = [text[a:b] for a, b in pairwise([0, *starts[1:_MOST_SPANS], len(text)])]
        texts = [text, *self._spans] if len(self._spans) > 1 else [text]
        self.texts = list(map(check_length, texts))

    def reply(self, results: Sequence[Result]) -> dict[str, Any]:
        """Build the reply from the results of `texts`, or refuse an unsupported language."""
        require_no_failure(results)
        detected = [results[0].language or self._languages[0]]
        # As Perspective does, take a client's word for the language.
        languages = self._asked.languages or detected
        foreign = [code for code in languages if not is_among(code, self._languages)]
        # Clients let a comment pass on an error, so one that is flagged always gets its scores.
        is_refused = bool(foreign) and not any(result.is_flagged for result in results)
        if is_refused and not self._asked.drop_unsupported_attributes:
            name = next(iter(self._attributes))
            raise invalid(
                f"Attribute {name} does not support request languages: {', '.join(foreign)}",
                "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
                languageNotSupportedByAttributeError={
                    "requestedLanguages" if self._asked.languages else "detectedLanguages": foreign,
                    "attribute": name,
                },
            )
        scores = {
            name: self._score(results, *wish)
            for name, wish in self._attributes.items()
            if not is_refused
        }
        reply = {"attributeScores": scores, "languages": languages, "detectedLanguages": detected}
        return reply | self._asked.echo()

    def _score(self, results: Sequence[Result], label: str, least: float) -> dict[str, Any]:
        """Return one attribute's scores. A span of only white space has none, and scores 0."""
        whole, *own = (
            to_perspective(self._scale, label, one.scores.get(label, 0)) for one in results
        )
        ends = accumulate(len(one.encode("utf-16-le", "surrogatepass")) // 2 for one in self._spans)
        spans = [
            {"begin": begin, "end": end, "score": _probability(value)}
            for (begin, end), value in zip(pairwise([0, *ends]), own or [whole], strict=True)
            if value >= least
        ]
        summary = {"summaryScore": _probability(whole)} if whole >= least else {}
        return summary | ({"spanScores": spans} if spans else {})


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


@PROTOCOL.post(_ANALYZE, AnalyzeCommentRequest, AnalyzeCommentResponse)
async def analyze(service: Service, request: Request, body: bytes) -> object:
    """Scores on Perspective's scale, with offsets in UTF-16 units."""
    question = _Question(service, body)
    return question.reply(await service.batcher.score(question.texts))


@PROTOCOL.post(_SUGGEST, SuggestCommentScoreRequest, SuggestCommentScoreResponse)
async def suggest_score(service: Service, request: Request, body: bytes) -> object:
    """Accept a corrected score. It is stored only if the server was started with --feedback."""
    return await asyncio.to_thread(_take_suggestion, service, body)


def _take_suggestion(service: Service, body: bytes) -> object:
    asked = parse(SuggestCommentScoreRequest, body)
    text, scores = asked.checked_text(), asked.attribute_scores
    values = {name: one.summary_score.value for name, one in scores.items() if one.summary_score}
    if service.feedback:
        try:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            stamp = {DECIDED_AT: now, VERSION: DECISION_FORMAT}
            service.feedback.add({"text": text, **_as_labels(values), **stamp})
        except OSError as error:
            log_failure(error)
            raise Refusal(503, "The feedback file cannot be written.") from None
    return asked.echo() | ({"requestedLanguages": asked.languages} if asked.languages else {})


def _as_labels(values: Mapping[str, float]) -> dict[str, float | None]:
    """Turn suggested scores into labels. A low score for one kind does not mean clean."""
    kinds = {label_of(name): value for name, value in values.items() if label_of(name)}
    decisions = [label for name, label in _DECISIONS.items() if is_toxic(values.get(name, 0))]
    implied = max([*decisions, *filter(is_toxic, kinds.values())], default=None)
    return {"label": kinds.pop(TOXIC, implied), **kinds}


@PROTOCOL.post("/batch", checks_key=False, **describe_batch(_ANALYZE, AnalyzeCommentRequest))
async def batch(service: Service, request: Request, body: bytes) -> object:
    """Answer many analyze and suggestscore calls, sent as multipart/mixed. Each can hold a key."""
    parts = await asyncio.to_thread(read_parts, request.headers.get("content-type", ""), body)
    keys = read_keys(request)
    begun = await asyncio.to_thread(_begin_parts, service, parts, keys)
    texts = [text for one in begun if isinstance(one, _Question) for text in one.texts]
    results = await service.batcher.score(texts)
    return await asyncio.to_thread(write_parts, _finish_parts(parts, begun, results))


def _begin_parts(service: Service, parts: Sequence[Part], keys: list[str]) -> list[object]:
    """Return for each part a question to score, or else its reply or its refusal."""
    begun: list[object] = []
    room = _MOST_SPANS_IN_A_BATCH
    for part in parts:
        try:
            service.require_key([*keys, *list_keys(part.query, part.headers)])
            if part.method != "POST" or not part.path.endswith((_ANALYZE, _SUGGEST)):
                raise Refusal(404, f"A batch can only POST to {_ANALYZE} and {_SUGGEST}.")
            if part.path.endswith(_SUGGEST):
                begun.append(_take_suggestion(service, part.body))
                continue
            question = _Question(service, part.body)
            if (room := room - len(question.texts)) < 0:
                raise invalid(f"A batch holds at most {_MOST_SPANS_IN_A_BATCH:,} sentences.")
            begun.append(question)
        except Refusal as refusal:
            begun.append(refusal)
    return begun


def _finish_parts(
    parts: Sequence[Part], begun: Sequence[object], results: Sequence[Result]
) -> Iterable[tuple[Part, int, object]]:
    scored = iter(results)
    for part, one in zip(parts, begun, strict=True):
        try:
            if isinstance(one, Refusal):
                raise one
            if isinstance(one, _Question):
                one = one.reply(list(islice(scored, len(one.texts))))
            yield part, 200, one
        except Refusal as refusal:
            yield part, refusal.status, _word_refusal(refusal)


@PROTOCOL.router.get("/$discovery/rest")
async def discovery(request: Request) -> dict[str, Any]:
    """Return the discovery document, from which Google's libraries build their clients."""
    methods = {
        (name := path.partition(":")[2]): {
            "id": f"commentanalyzer.comments.{name}",
            "path": path.removeprefix("/"),
            "httpMethod": "POST",
            "request": {"$ref": "Message"},
            "response": {"$ref": "Message"},
        }
        for path in (_ANALYZE, _SUGGEST)
    }
    return {
        "kind": "discovery#restDescription",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "rootUrl": str(request.base_url),
        "servicePath": "",
        "batchPath": "batch",
        "schemas": {"Message": {"type": "object"}},
        "resources": {"comments": {"methods": methods}},
    }
