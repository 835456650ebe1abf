"""Options that several commands share."""

from pathlib import Path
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
Config = Annotated[Path, typer.Argument(help="A spaCy config with profiles/ beside it.")]
Profile = Annotated[str, typer.Option(help="auto is paper with a CUDA GPU, else cpu.")]
Encoder = Annotated[str, typer.Option(help="A model to use in place of the profile's.")]
Generator = Annotated[str, typer.Option(help="A GPT-2 to use in place of the profile's.")]
PlanFile = Annotated[Path, typer.Argument(help="A list of runs, with tagger.cfg beside it.")]
Corpora = Annotated[Path, typer.Option(help="The folder with train, dev and test .spacy files.")]
ExperimentsOutput = Annotated[Path, typer.Option(help="The folder for models.")]
Results = Annotated[Path, typer.Option(help="The folder with a JSON file for each run.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read, in a workbook of several.")]
