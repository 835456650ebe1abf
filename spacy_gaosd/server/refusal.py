"""Why a request is not answered. Each protocol words it in its own way."""

import json
import logging
import traceback
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

Body = TypeVar("Body", bound=BaseModel)


class Reason(BaseModel):
    code: int
    message: str


class Refusal(Exception):
    """An error to send to the client, with its HTTP status."""

    def __init__(self, status: int, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status, self.message, self.details = status, message, details

    @property
    def reason(self) -> dict[str, Any]:
        return Reason(code=self.status, message=self.message).model_dump()


def log_failure(error: Exception) -> None:
    """Log an error's type and traceback, but not its message, which could quote a comment."""
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {one.filename}:{one.lineno} in {one.name}" for one in frames)
    logging.getLogger("uvicorn.error").error("A request raised %s.%s", type(error).__name__, places)


def parse(shape: type[Body], body: bytes, status: int = 400) -> Body:
    """Validate a JSON body against `shape`, or raise a `Refusal` with this status."""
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
        # Pydantic's own words would name our class.
        fault = "Input should be a JSON object" if first["type"] == "model_type" else first["msg"]
        is_misshapen = first["type"] in ("model_type", "missing")
        advice = f" A valid body is {json.dumps(example_of(shape))}" if is_misshapen else ""
        raise Refusal(status, f"{field}: {fault}.{advice}") from None


@cache
def example_of(shape: type[BaseModel]) -> object:
    return shape.model_json_schema()["examples"][0]


def with_example(example: dict[str, Any]) -> ConfigDict:
    """Return a model config with an example body, for the API docs and for error messages."""
    return ConfigDict(json_schema_extra={"examples": [example]})
