"""The web application of one worker."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST

from . import detector, metrics, native, openai_moderation, perspective
from .service import Service
from .settings import Settings

_PAGE = Path(__file__).parent / "page"


def create_app(settings: Settings) -> FastAPI:
    app = FastAPIOffline(title="spacy-gaosd", version=version("spacy-gaosd"), redoc_url=None)
    app.state.service = service = Service(settings)
    for module in (native, perspective, openai_moderation, detector):
        app.include_router(module.PROTOCOL.router)

    @app.get("/health")
    async def health() -> dict[str, object]:
        return {"status": "ok", "labels": service.labels, "languages": service.languages}

    @app.get("/metrics", response_class=Response)
    def report_metrics() -> Response:
        return Response(metrics.report(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        policy = {"Content-Security-Policy": "default-src 'self'; img-src data:"}
        return FileResponse(_PAGE / "index.html", headers=policy)

    app.mount("/page", StaticFiles(directory=_PAGE))
    _offer_key_in_docs(app)
    return app


def _offer_key_in_docs(app: FastAPI) -> None:
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{}, {"key": []}]
