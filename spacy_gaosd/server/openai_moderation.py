"""OpenAI's moderation protocol."""

import uuid
from collections.abc import Mapping
from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel, Field, SkipValidation

from ..core.results import TOXIC, Result
from .protocol import Protocol
from .refusal import Refusal, parse, with_example
from .service import Service

_UNSCORED = (
    *("self-harm", "self-harm/intent", "self-harm/instructions", "illicit", "illicit/violent"),
    *("sexual/minors", "violence/graphic"),
)
# Each of OpenAI's categories gets the lowest score of the kinds that are listed for it.
_KINDS_OF = {
    "harassment": [TOXIC],
    "harassment/threatening": ["threat"],
    "hate": ["identity_attack"],
    "hate/threatening": ["identity_attack", "threat"],
    "sexual": ["sexual"],
    "violence": ["threat"],
}
_CATEGORIES = [*_KINDS_OF, *_UNSCORED]
_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


def _word_refusal(refusal: Refusal) -> object:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    param = "input" if refusal.status == 400 else None
    code = _CODES.get(refusal.status)
    return {"error": {"message": refusal.message, "type": kind, "param": param, "code": code}}


class OpenAIReason(BaseModel):
    message: str
    type: Literal["invalid_request_error", "server_error"]
    param: str | None
    code: str | None


class OpenAIError(BaseModel):
    error: OpenAIReason


PROTOCOL = Protocol("openai", _word_refusal, OpenAIError)


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class ModerationRequest(BaseModel):
    model_config = with_example({"input": "You idiot."})
    # `_read_texts` checks it, with plainer messages.
    input: SkipValidation[str | list[str] | list[TextPart]] = Field(
        description="A list of strings gets a result for each. A list of parts gets one in all."
    )


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool] = Field(examples=[dict.fromkeys(_CATEGORIES, False)])
    category_scores: dict[str, float] = Field(examples=[dict.fromkeys(_CATEGORIES, 0.0)])
    category_applied_input_types: dict[str, list[str]] = Field(
        examples=[{name: ["text"] * (name in _KINDS_OF) for name in _CATEGORIES}]
    )
    toxic_status: str = Field(description="ok, empty or unsupported_language.")


class ModerationResponse(BaseModel):
    id: str
    model: str
    results: list[Moderation]


@PROTOCOL.post("/v1/moderations", ModerationRequest, ModerationResponse)
async def moderate(service: Service, request: Request, body: bytes) -> object:
    """Score texts in OpenAI's moderation format.

    A category with no applied input type was not assessed: its 0 does not mean safe.
    """
    results = await service.score_all(_read_texts(parse(ModerationRequest, body).input), 400)
    views = list(map(_view, results))
    return {"id": f"modr-{uuid.uuid4().hex}", "model": "spacy-gaosd", "results": views}


def _read_texts(given: Any) -> list[str]:
    match given:
        case str():
            return [given]
        case [_, *_] if all(isinstance(one, str) for one in given):
            return given
        case [_, *_]:
            # The parts of one message get one result.
            return ["\n".join(map(_read_part, given))]
    raise Refusal(400, "input must be a string, or a list of strings or of text parts.")


def _read_part(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
    raise Refusal(400, 'Each part must be {"type": "text", "text": ...}. Images are not scored.')


def _view(result: Result) -> dict[str, Any]:
    scores = _score_categories(result.scores) if result.is_scored or result.is_flagged else {}
    # The pipeline's own rules decide whether it is flagged, and the scores say what for.
    least = min(0.5, max(scores.values(), default=0))
    reasons = {name for name, score in scores.items() if result.is_flagged and score >= least}
    return {
        "flagged": bool(reasons),
        "categories": {name: name in reasons for name in _CATEGORIES},
        "category_scores": {name: scores.get(name, 0.0) for name in _CATEGORIES},
        "category_applied_input_types": {name: ["text"] * (name in scores) for name in _CATEGORIES},
        "toxic_status": result.status,
    }


def _score_categories(scores: Mapping[str, float]) -> dict[str, float]:
    scores = {**scores, TOXIC: max(scores[TOXIC], scores.get("insult", 0))}
    return {
        name: min(scores[kind] for kind in kinds)
        for name, kinds in _KINDS_OF.items()
        if scores.keys() >= set(kinds)
    }
