"""Detoxify's model behind FastAPI, as its users commonly wrap it. Run: MODEL HOST PORT."""

import sys

import uvicorn
from fastapi import Body, FastAPI

from ...models.pretrained import load_classifier

if __name__ == "__main__":
    model, host, port = sys.argv[1:]
    app, classify = FastAPI(), load_classifier(model)

    @app.post("/v1/analyze")
    def analyze(texts: list[str] = Body(embed=True)) -> object:  # noqa: B008
        return {"results": classify(texts, top_k=None, truncation=True)}

    uvicorn.run(app, host=host, port=int(port), access_log=False)
