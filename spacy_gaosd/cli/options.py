"""Options that several commands share."""

from typing import Annotated

import typer

Model = Annotated[
    str | None, typer.Option(help="A pipeline's folder or package. [default: the ready-made one]")
]
TextKey = Annotated[str | None, typer.Option(help="The column that holds the comments.")]
Format = Annotated[
    str | None,
    typer.Option(
        help="csv, tsv, tsv-unquoted, jsonl, xlsx or lines. [default: by the file's name]"
    ),
]
Encoding = Annotated[str, typer.Option(help="The file's text encoding.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read, in a workbook of several.")]
