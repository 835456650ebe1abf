"""Our own protocol: the whole result of each text."""

from typing import Any

from fastapi import Request
from pydantic import BaseModel, Field

from ..core.results import Result
from .long_texts import check_length
from .protocol import Protocol
from .refusal import Reason, parse, with_example
from .service import Service
from .settings import MOST_TEXTS


class Error(BaseModel):
    error: Reason


PROTOCOL = Protocol("gaosd", lambda refusal: {"error": refusal.reason}, Error)


class Texts(BaseModel):
    model_config = with_example({"texts": ["Thanks!", "You idiot."]})
    texts: list[Any] = Field(max_length=MOST_TEXTS, json_schema_extra={"items": {"type": "string"}})


class Span(BaseModel):
    start: int = Field(description="In code points.")
    end: int = Field(description="Exclusive.")
    text: str
    score: float
    type: str = Field(description="A kind, or `other`.")


class Sentence(BaseModel):
    start: int
    end: int
    score: float


class Analysis(BaseModel):
    text: str
    status: str = Field(description="ok, empty, no_text, too_long, unsupported_language or failed.")
    scores: dict[str, float] = Field(description="`toxic` and each kind, if it is ok or flagged.")
    flagged: bool = Field(description="It can be true whatever the status.")
    spans: list[Span]
    masked: str | None = Field(description="The text with its spans starred out, if it is ok.")
    sentences: list[Sentence]
    toxic_share: float = Field(description="The share of its characters in flagged sentences.")
    toxic_sentence_share: float = Field(description="The share of its sentences that are flagged.")


class Analyses(BaseModel):
    results: list[Analysis]


@PROTOCOL.post("/v1/analyze", Texts, Analyses)
async def analyze(service: Service, request: Request, body: bytes) -> object:
    """One result for each text, in order. A bad text gets a status, and the rest are scored."""
    checked = [
        check_length(text) if isinstance(text, str) else Result("", "no_text")
        for text in parse(Texts, body).texts
    ]
    return {"results": list(map(_view, await service.batcher.score(checked)))}


def _view(result: Result) -> dict[str, Any]:
    if result.is_scored:
        return result.to_json()
    # Low scores say nothing of a text that was not all read, but a flag stands.
    shown = result if result.is_flagged else Result(result.text, result.status)
    # A client that publishes `masked` must not publish what was never checked.
    return shown.to_json() | {"masked": None}
