from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding


def convert(
    source: Annotated[Path, typer.Argument(help="A SemEval CSV file, or a JSON or JSONL export.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    label: Annotated[
        list[str] | None, typer.Option(help="Keep only spans with this label. Can be repeated.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="Take only the first posts; 0 is all.")] = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Convert SemEval, Prodigy, Doccano or Label Studio spans to a spaCy corpus."""
    from ..data import converting

    done = converting.convert(source, output, labels=label or [], limit=limit, encoding=encoding)
    print(f"Wrote {output}: {done}")
