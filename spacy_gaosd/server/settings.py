"""What the operator chooses, and the limits that every protocol shares."""

from pathlib import Path

from pydantic import BaseModel

MOST_BODY_BYTES = 2 * 2**20
MOST_TEXTS = 1000
# In characters. A guardrail sends a language model's whole prompt as one text.
LONGEST_TEXT = 1_000_000
# Perspective's limit, which counts bytes. Longer texts are scored in parts of this many characters.
LONGEST_COMMENT = 20_480
# The total for all the requests that a worker holds at once.
MOST_HELD_BYTES = 32 * 2**20
# For a request's headers, and again for its body.
SECONDS_TO_SEND = 10


class Settings(BaseModel):
    model: str | None = None
    fallback: str | None = None
    any_language: bool = False
    ignore: list[str] = []
    kind_thresholds: dict[str, float] = {}
    allow: list[str] = []
    deny: list[str] = []
    keys: list[str] = []
    feedback: Path | None = None
