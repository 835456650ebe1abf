"""The web application of one worker."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from starlette.types import ASGIApp, Receive, Scope, Send

from . import guardrails, metrics, native, openai_moderation, perspective
from .api_docs import complete_docs
from .protocol import HIDDEN_QUERY
from .service import Service
from .settings import LONGEST_TEXT, Settings

_PAGE = Path(__file__).parent / "page"
# FastAPI would report to any OpenTelemetry provider, with errors that can quote a comment.
_NO_TELEMETRY = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)


class Health(BaseModel):
    status: str = "ok"
    labels: list[str] = Field(description="The names of the scores.")
    languages: list[str] = Field(description="The codes of those that it has learnt.")
    flag_threshold: float = Field(description="A higher `toxic` score is flagged.")
    longest_text: int = Field(default=LONGEST_TEXT, description="In characters.")


def create_app(settings: Settings) -> ASGIApp:
    """Load the pipeline, and return an application that serves every protocol."""
    app = FastAPIOffline(
        title="spacy-gaosd", version=version("spacy-gaosd"), redoc_url=None, telemetry=_NO_TELEMETRY
    )
    app.state.service = service = Service(settings)
    protocols = [module.PROTOCOL for module in (native, perspective, openai_moderation, guardrails)]
    for protocol in protocols:
        app.include_router(protocol.router)

    @app.get("/health")
    async def health() -> Health:
        return Health(
            labels=[*service.labels],
            languages=[*service.languages],
            flag_threshold=service.flag_threshold,
        )

    @app.get("/metrics", response_class=Response)
    def report_metrics() -> Response:
        return Response(metrics.report(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        policy = {"Content-Security-Policy": "default-src 'self'; img-src data:"}
        return FileResponse(_PAGE / "index.html", headers=policy)

    app.mount("/page", StaticFiles(directory=_PAGE))
    complete_docs(app, [body for protocol in protocols for body in protocol.bodies])
    return _hide_query(app)


def _hide_query(app: ASGIApp) -> ASGIApp:
    """Wrap the app so that each request's query string moves to `HIDDEN_QUERY` in its scope.

    Tracing agents add middleware that records each URL, and Perspective's clients put the key in
    it.
    """

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        moved = {"query_string": b"", HIDDEN_QUERY: scope.get("query_string", b"")}
        await app({**scope, **moved}, receive, send)

    return call
