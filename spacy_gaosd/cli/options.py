"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[
    str | None,
    Option(help="A pipeline's folder or package, or a shipped one's name. [default: accurate]"),
]
Fallback = Annotated[
    str | None,
    Option(help="The pipeline for comments in other languages, or none. [default: multilingual]"),
]
AnyLanguage = Annotated[
    bool, Option("--any-language", help="Score even the languages that no pipeline lists.")
]
Ignore = Annotated[
    list[str] | None, Option(help="A kind to allow, such as profanity. Can be repeated.")
]
KindThreshold = Annotated[
    list[str] | None, Option(help="A kind's own threshold, such as threat=0.3. Can be repeated.")
]
Allow = Annotated[Path | None, Option(help="A file of phrases never to mark, one a line.")]
Deny = Annotated[Path | None, Option(help="A file of phrases always to mark, one a line.")]
TextKey = Annotated[
    list[str] | None,
    Option(help="The column with the comments, or a path such as a.b. Can be repeated."),
]
LabelKey = Annotated[str | None, Option(help="The column with the labels.")]
Format = Annotated[
    str | None,
    Option(
        help="csv, csv-quoted, csv-unquoted, tsv, tsv-unquoted, json, jsonl, parquet, xlsx, "
        "xml or lines. [default: by name]"
    ),
]
Encoding = Annotated[str, Option(help="The file's text encoding.")]
Config = Annotated[Path, Argument(help="A spaCy config with profiles/ beside it.")]
Profile = Annotated[
    str, Option(help="auto is paper with a CUDA GPU, else judged for the data sites, else cpu.")
]
Encoder = Annotated[str, Option(help="A model to use in place of the profile's.")]
Generator = Annotated[str, Option(help="A GPT-2 to use in place of the profile's.")]
Sheet = Annotated[str | None, Option(help="The sheet to read, in a workbook of several.")]

Sources = Annotated[Path, Argument(help="The table of sources.")]
Assets = Annotated[Path, Argument(help="The folder with their files.")]
Detoxify = Annotated[str, Option(help="Detoxify's model.")]
Report = Annotated[Path, Argument(help="The JSON file to write.")]

# Where the project keeps these.
SOURCES, ASSETS = Path("configs/sources.yml"), Path("assets")
