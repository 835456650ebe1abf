"""The table of sources, and the one reader of their files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import srsly
from pydantic import BaseModel, ConfigDict, ValidationError

from ...core.errors import InputError, loading
from ...core.offsets import merge_ranges
from ...core.posts import Post
from ...core.results import TOXIC
from ...formats.files import reading_text
from ...formats.tables import list_names, read_rows
from .comments import parse_share

Label = Literal["toxic", "insult", "profanity", "threat", "identity_attack", "sexual"]
_TRUTHS = {"True": "1", "False": "0"}


class Coded(BaseModel):
    """A label whose cell holds a class. The first pattern to match all of it gives the value."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    column: str | list[str]
    values: dict[re.Pattern, float]


class Source(BaseModel):
    """One file, with the keys that it shares with the others of its corpus."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    corpus: str
    credit: str
    licence: str
    licence_checked: bool
    says: str
    path: Path
    url: str = ""
    md5: str = ""

    header: list[str] = []
    rows_key: str = ""
    text: str = "text"
    labels: dict[Label, str | Coded]
    marked_words: str = ""
    group_by: list[str] = []
    erase: re.Pattern | None = None

    shortest_toxic: int = 0
    most_clean: int | None = None
    teacher_weight: float = 0.0

    use: Literal["train", "thresholds", "lexicon", "none"] = "train"
    panel: str = ""
    panel_size: int = 2000

    @property
    def role(self) -> str:
        return "none" if self.panel else self.use


def list_sources(table: Path) -> list[Source]:
    with loading(f"table {table}"):
        corpora = srsly.read_yaml(table)
    sources = []
    for name, shared in corpora.items():
        for own in shared.pop("files", [{}]):
            try:
                sources.append(Source(corpus=name, **shared | own))
            except ValidationError as error:
                problem = error.errors()[0]
                raise InputError(
                    f"{table}, {name}.{problem['loc'][0]}: {problem['msg']}."
                ) from None
    return sources


def read_source(source: Source, assets: Path) -> list[Post]:
    """A label that the row does not give is unknown. Rows of one group give their mean."""
    return list(read_groups_of_rows(source, assets).values())


def read_groups_of_rows(source: Source, assets: Path) -> dict[Any, Post]:
    """By their cells in the columns of `group_by`."""
    path, groups = assets / source.path, defaultdict(list)
    for number, row in enumerate(_read_table(path, source)):
        try:
            key = tuple(row[column] for column in source.group_by) or number
            groups[key].append(_read_row(row, source, str(path)))
        except KeyError as missing:
            raise InputError(
                f"{path} has no column {missing}. It has {list_names([*row])}."
            ) from None
    return {key: _average(posts) for key, posts in groups.items() if posts[0].text}


def _read_table(path: Path, source: Source) -> Iterator[Mapping[str, Any]]:
    if path.suffix == ".parquet":
        from pyarrow import parquet

        with loading(f"table {path}"):
            yield from parquet.read_table(path).to_pylist()
    elif path.suffix == ".json":
        with loading(f"table {path}"):
            whole = srsly.read_json(path)
        for row in whole[source.rows_key] if source.rows_key else whole:
            yield dict(zip(source.header, row, strict=True)) if source.header else row
    else:
        with path.open("rb") as file, reading_text(file, str(path), "utf-8") as lines:
            numbered = read_rows(lines, str(path), has_quotes=path.suffix != ".tsv")
            rows = (cells for _, cells in numbered)
            header = source.header or next(rows, [])
            # A bare carriage return breaks a few rows in two. The second part has the labels.
            yield from (dict(zip(header, r, strict=True)) for r in rows if len(r) == len(header))


def _read_row(row: Mapping[str, Any], source: Source, place: str) -> Post:
    text = str(row[source.text])
    text = (source.erase.sub("", text) if source.erase else text).strip()
    labels = {name: _read_label(row, rule, place) for name, rule in source.labels.items()}
    known = {str(name): value for name, value in labels.items() if value is not None}
    words = set(row[source.marked_words].split(",")) if source.marked_words else set()
    ranges = (
        [found.span() for found in re.finditer(r"\S+", text) if found[0] in words] if words else []
    )
    toxicity = known.pop(TOXIC, None)
    return Post(text, merge_ranges(ranges), (), toxicity, bool(ranges), cats=known)


def _read_label(row: Mapping[str, Any], rule: str | Coded, place: str) -> float | None:
    if isinstance(rule, str):
        cell = str(row[rule])
        return parse_share(_TRUTHS.get(cell, cell), place) if cell else None
    columns = [rule.column] if isinstance(rule.column, str) else rule.column
    cell = " ".join(str(row[column]) for column in columns)
    return next((value for code, value in rule.values.items() if code.fullmatch(cell)), None)


def _average(posts: list[Post]) -> Post:
    labels = [post.toxicity for post in posts if post.toxicity is not None]
    return posts[0]._replace(toxicity=fmean(labels)) if len(labels) > 1 else posts[0]
