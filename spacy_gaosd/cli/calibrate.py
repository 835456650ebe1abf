from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding, Format, Model, Sheet, TextKey


def calibrate(
    file: Annotated[str, typer.Argument(help="Your comments, each labelled toxic or clean.")],
    max_fpr: Annotated[float, typer.Option(help="The share of clean comments to flag.")] = 0.01,
    model: Model = None,
    output: Annotated[Path, typer.Option(help="Where to save the pipeline.")] = Path("calibrated"),
    label_key: Annotated[str | None, typer.Option(help="The column with the labels.")] = None,
    text_key: TextKey = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
) -> None:
    """Choose the flag threshold on your own comments, and save a copy of the pipeline with it."""
    from ..moderation import calibrating

    calibration = calibrating.calibrate(
        file,
        output=output,
        model=model,
        max_fpr=max_fpr,
        label_key=label_key,
        text_key=text_key,
        format=format,
        encoding=encoding,
        sheet=sheet,
    )
    print(calibration)
    print(f"Wrote the pipeline to {output}, and the trade-off to {output / calibrating.PLOT}.")
