"""Describing the endpoints in OpenAPI. Their handlers read the bodies, so FastAPI cannot."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from .refusal import example_of
from .settings import MOST_BODY_BYTES, SECONDS_TO_SEND

_COMPONENT = "#/components/schemas/{model}"
_REFUSALS = {
    401: "The server needs an API key, and got no valid one.",
    403: "A page of another site sent the request.",
    408: f"The body took over {SECONDS_TO_SEND} seconds to arrive.",
    413: f"The body has more than {MOST_BODY_BYTES:,} bytes.",
    429: "Too much is waiting to be scored. Send it again after `Retry-After` seconds.",
    500: "The server failed on this request.",
    503: "The server is overloaded, or cannot store feedback. Send it again later.",
}
_KEYS = {
    "key": {"type": "http", "scheme": "bearer"},
    "key_in_query": {"type": "apiKey", "in": "query", "name": "key"},
}


def describe_refusals(shape: type[BaseModel], invalid_status: int) -> dict[int | str, Any]:
    """Return the OpenAPI description of each error status."""
    reasons = {invalid_status: "The request is not valid. The message says why."} | _REFUSALS
    return {code: {"model": shape, "description": reasons[code]} for code in sorted(reasons)}


def describe_body(shape: type[BaseModel]) -> dict[str, Any]:
    """Return the OpenAPI description of a JSON request body."""
    content = {
        "schema": {"$ref": _COMPONENT.format(model=shape.__name__)},
        "example": example_of(shape),
    }
    return {"required": True, "content": {"application/json": content}}


def complete_docs(app: FastAPI, bodies: Iterable[type[BaseModel]]) -> None:
    """Add the shapes that `describe_body` refers to, and the ways to give a key."""
    docs = app.openapi()
    for shape in bodies:
        schema = shape.model_json_schema(ref_template=_COMPONENT)
        parts: Mapping[str, Any] = schema.pop("$defs", {})
        docs["components"]["schemas"] |= {**parts, shape.__name__: schema}
    docs["components"]["securitySchemes"] = _KEYS
    docs["security"] = [{}, *({name: []} for name in _KEYS)]
