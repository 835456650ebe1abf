"""The text contents protocol of the guardrails orchestrator's detectors."""

from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel, Field

from ..core.results import TOXIC, UNSUPPORTED_LANGUAGE, Result, ToxicSpan
from .protocol import Protocol
from .refusal import Reason, parse, with_example
from .service import Service

PROTOCOL = Protocol("detector", lambda refusal: refusal.reason, Reason, invalid_status=422)


class DetectorParameters(BaseModel):
    threshold: float | None = Field(None, ge=0, le=1, description="In place of the flag's.")


class DetectionRequest(BaseModel):
    model_config = with_example({"contents": ["You idiot."], "detector_params": {}})
    contents: list[str]
    detector_params: DetectorParameters | None = None


class Detection(BaseModel):
    start: int = Field(description="In code points.")
    end: int = Field(description="Exclusive.")
    text: str
    detection: str = Field(description="A kind, `other`, `toxic` or `unsupported_language`.")
    detection_type: Literal["toxicity", "language"]
    score: float


@PROTOCOL.post("/api/v1/text/contents", DetectionRequest, list[list[Detection]])
async def detect(service: Service, request: Request, body: bytes) -> object:
    """Return a list of detections for each content. `score` is that of the whole content."""
    question = parse(DetectionRequest, body, 422)
    threshold = question.detector_params.threshold if question.detector_params else None
    return [_view(one, threshold) for one in await service.score_all(question.contents, 422)]


def _view(result: Result, threshold: float | None) -> list[dict[str, Any]]:
    whole = ToxicSpan(0, len(result.text), 0, TOXIC)
    # LiteLLM blocks on any detection, so by default only a flagged content has one.
    is_toxic = result.is_flagged
    if threshold is not None and (result.is_scored or result.is_flagged):
        is_toxic = result.score >= threshold
    spans = (result.spans or [whole]) if is_toxic else []
    found = [_detection(result, span, "toxicity", result.score) for span in spans]
    if result.status == UNSUPPORTED_LANGUAGE:
        # Without this, the rest of the content would pass as clean.
        found.append(_detection(result, whole._replace(type=result.status), "language", 0.0))
    return found


def _detection(result: Result, span: ToxicSpan, family: str, score: float) -> dict[str, Any]:
    return {
        "start": span.start,
        "end": span.end,
        "text": result.text[span.start : span.end],
        "detection": span.type,
        "detection_type": family,
        "score": score,
    }
