"""Why a request is not answered. Each protocol words it in its own way."""

import json
import logging
import traceback
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Body = TypeVar("Body", bound=BaseModel)


class Refusal(Exception):
    def __init__(self, status: int, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status, self.message, self.details = status, message, details


def log_failure(error: Exception) -> None:
    """Its type and place, but not its message, which could quote a comment."""
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {one.filename}:{one.lineno} in {one.name}" for one in frames)
    logging.getLogger("uvicorn.error").error("A request raised %s.%s", type(error).__name__, places)


def parse(shape: type[Body], body: bytes, status: int = 400) -> Body:
    try:
        # Pydantic's own parser refuses the half of an emoji that JavaScript leaves in a cut text.
        content = json.loads(body)
    except (ValueError, RecursionError):
        raise Refusal(status, "The body is not JSON.") from None
    if not isinstance(content, dict):
        raise Refusal(status, "The body must be a JSON object.")
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"]))[:200]
        raise Refusal(status, f"{field}: {first['msg']}.") from None
