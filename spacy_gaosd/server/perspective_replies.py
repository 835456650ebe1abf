"""The shapes of Perspective's replies, for the API docs."""

from typing import Any, Literal

from pydantic import Field

from .perspective_requests import Message


class Probability(Message):
    value: float = Field(ge=0, le=1)
    type: Literal["PROBABILITY"]


class SpanScore(Message):
    begin: int = Field(description="In UTF-16 units.")
    end: int = Field(description="Exclusive.")
    score: Probability


class AttributeScores(Message):
    summary_score: Probability | None = Field(None, description="Left out under `scoreThreshold`.")
    span_scores: list[SpanScore] = Field([])


class AnalyzeCommentResponse(Message):
    attribute_scores: dict[str, AttributeScores] = Field(description="By the names that were sent.")
    languages: list[str]
    detected_languages: list[str]
    client_token: str | None = None


class SuggestCommentScoreResponse(Message):
    requested_languages: list[str] = Field([])
    client_token: str | None = None


class GoogleStatus(Message):
    code: int
    message: str
    status: str = Field(examples=["INVALID_ARGUMENT"])
    details: list[dict[str, Any]] = Field(description="`errorType` in the first names the cause.")


class PerspectiveError(Message):
    error: GoogleStatus
