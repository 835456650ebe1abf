"""What every protocol's endpoints do alike: keys, limits, errors and metrics."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect

from . import metrics
from .api_docs import describe_body, describe_refusals
from .refusal import Refusal, log_failure
from .service import Service
from .settings import MOST_BODY_BYTES, MOST_HELD_BYTES, SECONDS_TO_SEND

# A handler returns a response, or a value to send as JSON.
Handler = Callable[[Service, Request, bytes], Awaitable[Any]]
# Where a request's scope has its query string.
HIDDEN_QUERY = "gaosd.query"
# A request takes memory, however small its body.
_BYTES_OF_A_REQUEST = 16_384


class Protocol:
    """The routes of one API, such as OpenAI's, and its format for errors."""

    def __init__(
        self,
        name: str,
        word_refusal: Callable[[Refusal], object],
        refusal_shape: type[BaseModel],
        invalid_status: int = 400,
    ) -> None:
        refusals = describe_refusals(refusal_shape, invalid_status)
        self.name, self.router = name, APIRouter(tags=[name], responses=refusals)
        self.bodies: list[type[BaseModel]] = []
        self._word_refusal = word_refusal

    def post(
        self,
        path: str,
        body: type[BaseModel] | None = None,
        reply: Any = None,
        *,
        checks_key: bool = True,
        **docs: Any,
    ) -> Callable[[Handler], Handler]:
        """Return a decorator for a POST handler. `body`, `reply` and `docs` only document it."""
        if body:
            self.bodies.append(body)
            docs |= {"response_model": reply, "openapi_extra": {"requestBody": describe_body(body)}}

        def register(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                start = time.perf_counter()
                response = await self._answer(handler, request, checks_key=checks_key)
                metrics.REQUESTS.labels(self.name, response.status_code).inc()
                metrics.SECONDS.labels(self.name).observe(time.perf_counter() - start)
                return response

            described = {"name": handler.__name__, "description": handler.__doc__, **docs}
            self.router.post(path, **described)(endpoint)
            return handler

        return register

    def refuse(self, refusal: Refusal) -> Response:
        response = as_json(self._word_refusal(refusal), refusal.status)
        if refusal.status in (429, 503):
            response.headers["Retry-After"] = "1"
        return response

    async def _answer(self, handler: Handler, request: Request, *, checks_key: bool) -> Response:
        service: Service = request.app.state.service
        try:
            # Any page that the operator visits could otherwise post to loopback.
            if request.headers.get("sec-fetch-site") == "cross-site":
                raise Refusal(403, "Pages of other sites cannot call this server.")
            if checks_key:
                service.require_key(read_keys(request))
            with ExitStack() as held:
                reply = await handler(service, request, await _read_body(service, request, held))
        except Refusal as refusal:
            return self.refuse(refusal)
        except Exception as error:
            log_failure(error)
            return self.refuse(Refusal(500, "The server failed on this request."))
        return reply if isinstance(reply, Response) else as_json(reply)


def as_json(content: object, status: int = 200) -> Response:
    """Return a JSON response in ASCII, as a lone surrogate cannot be encoded in UTF-8."""
    return Response(json.dumps(content), status, media_type="application/json")


def read_keys(request: Request) -> list[str]:
    return list_keys(QueryParams(request.scope[HIDDEN_QUERY]), request.headers)


def list_keys(query: Mapping[str, str], headers: Mapping[str, str]) -> list[str]:
    """Return the API key from each place where a client may put one, or "" where it has not."""
    bearer = headers.get("authorization", "").partition(" ")[2].strip()
    return [query.get("key", ""), headers.get("x-goog-api-key", ""), bearer]


async def _read_body(service: Service, request: Request, held: ExitStack) -> bytes:
    _require_size(int(request.headers.get("content-length", 0)))
    held.enter_context(_holding(service, _BYTES_OF_A_REQUEST, MOST_HELD_BYTES))
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                _require_size(len(body))
                if len(body) > _BYTES_OF_A_REQUEST:
                    # Large bodies leave half of the room to small ones.
                    held.enter_context(_holding(service, len(chunk), MOST_HELD_BYTES // 2))
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body took over {SECONDS_TO_SEND} seconds.") from None
    return bytes(body)


def _require_size(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise Refusal(413, f"The body has more than {MOST_BODY_BYTES:,} bytes.")


@contextmanager
def _holding(service: Service, size: int, most: int) -> Iterator[None]:
    """Count `size` bytes as held during the block. Refuse if the total would pass `most`."""
    if service.held_bytes + size > most:
        raise Refusal(503, "The server is overloaded. Try again shortly.")
    service.held_bytes += size
    try:
        yield
    finally:
        service.held_bytes -= size
