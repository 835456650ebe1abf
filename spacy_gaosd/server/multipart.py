"""Google's batch format: whole HTTP requests, and their replies, as the parts of one body."""

import json
import re
import uuid
from collections.abc import Iterable
from email.parser import BytesHeaderParser
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from fastapi import Response
from pydantic import BaseModel

from .refusal import Refusal, example_of
from .settings import MOST_TEXTS

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_LONGEST_BOUNDARY = 70


class Part(NamedTuple):
    """One HTTP request inside a batch."""

    id: str
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


def read_parts(content_type: str, body: bytes) -> list[Part]:
    """Split a batch's body into its requests.

    The `email` package's parser would follow nested parts to any depth before they were counted.
    """
    outer = BytesHeaderParser().parsebytes(b"Content-Type: " + content_type.encode("latin-1"))
    boundary = outer.get_boundary("").encode(errors="replace")
    if outer.get_content_type() != "multipart/mixed" or not 0 < len(boundary) <= _LONGEST_BOUNDARY:
        raise Refusal(400, "A batch must be multipart/mixed, with a boundary.")
    _, *parts = (b"\n" + body).split(b"\n--" + boundary, MOST_TEXTS + 2)
    if len(parts) > MOST_TEXTS + 1:
        raise Refusal(400, f"A batch holds at most {MOST_TEXTS:,} requests.")
    if len(parts) < 2 or not parts[-1].startswith(b"--"):
        raise Refusal(400, "The batch has no request, or is cut short.")
    return list(map(_read_part, parts[:-1]))


def write_parts(replies: Iterable[tuple[Part, int, object]]) -> Response:
    """Build a batch's reply. Google's client needs CRLF, status phrases and one-line IDs."""
    boundary, lines = f"batch_{uuid.uuid4().hex}", []
    for part, status, content in replies:
        lines += [f"--{boundary}", "Content-Type: application/http"]
        lines += [f"Content-ID: <response-{part.id}>"] if part.id else []
        lines += ["", f"HTTP/1.1 {status} {HTTPStatus(status).phrase}"]
        lines += ["Content-Type: application/json", "", json.dumps(content)]
    body = "\r\n".join([*lines, f"--{boundary}--", ""]).encode(errors="replace")
    return Response(body, media_type=f"multipart/mixed; boundary={boundary}")


def describe_batch(path: str, shape: type[BaseModel]) -> dict[str, Any]:
    """Return the batch route's options for the API docs, with an example that can be sent."""
    call = (
        f"POST {path} HTTP/1.1\nContent-Type: application/json\n\n{json.dumps(example_of(shape))}"
    )
    example = f"--batch\nContent-Type: application/http\nContent-ID: <1>\n\n{call}\n--batch--\n"
    reply = write_parts([(Part("1", "POST", path, {}, {}, b""), 200, {"attributeScores": {}})])
    text = {"schema": {"type": "string"}}
    body = {"multipart/mixed; boundary=batch": text | {"example": example}}
    replies = {"multipart/mixed": text | {"example": bytes(reply.body).decode()}}
    return {
        "response_class": Response,
        "responses": {200: {"description": "A reply for each call, in order.", "content": replies}},
        "openapi_extra": {"requestBody": {"required": True, "content": body}},
    }


def _read_part(part: bytes) -> Part:
    outer, request, body = [*_BLANK_LINE.split(part, 2), b"", b""][:3]
    line, _, inner = request.partition(b"\n")
    method, target = [*line.decode("latin-1").split(), "", ""][:2]
    path, _, query = target.partition("?")
    name = _read_headers(outer).get("content-id", "").removeprefix("<").removesuffix(">")
    return Part(name, method, path, dict(parse_qsl(query)), _read_headers(inner), body)


def _read_headers(block: bytes) -> dict[str, str]:
    """Parse headers, with their names in lower case and folded lines joined."""
    headers = BytesHeaderParser().parsebytes(block.lstrip())
    return {name.lower(): " ".join(str(value).split()) for name, value in headers.items()}
