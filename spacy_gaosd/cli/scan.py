import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import Encoding, Format, Model, Sheet, TextKey


def scan(
    file: Annotated[str, typer.Argument(help="A file or folder; - is standard input.")] = "-",
    text: Annotated[str | None, typer.Option(help="One comment, in place of a file.")] = None,
    model: Model = None,
    output: Annotated[
        Path | None, typer.Option(help="A .csv or .jsonl file for every row, with its results.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="A page of the worst comments.")] = None,
    masked: Annotated[
        Path | None, typer.Option(help="A .csv, .jsonl or .txt copy with the spans masked.")
    ] = None,
    text_key: TextKey = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    ray: Annotated[bool, typer.Option("--ray", help="Share out a folder's files on Ray.")] = False,
) -> None:
    """Find the toxic comments in a file. With no output option, print them all, highlighted."""
    if text is not None and (file != "-" or output or html or masked):
        raise InputError("--text prints one comment. It takes no file and no output option.")
    if text is None and file == "-" and sys.stdin.isatty():
        raise InputError('Give a file, or pipe comments in, or use --text "a comment".')
    from ..moderation import scanning

    if text is not None:
        scanning.scan_text(text, model)
        return
    summary = scanning.scan(
        file,
        model=model,
        output=output,
        html=html,
        masked=masked,
        text_key=text_key,
        format=format,
        encoding=encoding,
        sheet=sheet,
        ray=ray,
    )
    print(summary)
    for path in filter(None, [output, html, masked]):
        print(f"Wrote {path}")
