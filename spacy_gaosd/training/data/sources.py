"""The table of sources, and the one reader of their files."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import srsly
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, TypeAdapter, ValidationError

from ...core.errors import InputError, loading
from ...core.languages import ENGLISH
from ...core.offsets import Range, merge_ranges, trim
from ...core.posts import Post
from ...core.results import TOXIC
from ...formats.inputs import reading_text
from ...formats.tables import list_names, read_rows
from .comments import parse_share

Label = Literal["toxic", "insult", "profanity", "threat", "identity_attack", "sexual"]
_TRUTHS = {"True": "1", "False": "0"}
# How a table with a column for each rater shows that one was not asked.
_NOT_RATED = ("", "NL")
_MARKS = TypeAdapter(list[NonNegativeInt | tuple[NonNegativeInt, NonNegativeInt]])


class Coded(BaseModel):
    """A label whose cell holds a class. The first pattern that fully matches gives the value."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    column: str | list[str]
    values: dict[re.Pattern, float]


# A column of shares, a column for each rater, classes, or one value for the whole file.
Rule = str | list[str] | Coded | float


class Source(BaseModel):
    """One data file in the table of sources, including the settings shared across its corpus."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    corpus: str
    credit: str
    licence: str
    licence_checked: bool
    says: str
    language: str = Field(default=ENGLISH, pattern=r"^[a-z]{2,3}$")
    path: Path
    url: str = ""
    md5: str = ""
    member: str = ""

    header: list[str] = []
    has_quotes: bool | None = None
    line: re.Pattern | None = None
    json_lines: bool = False
    rows_key: str = ""
    text: str = "text"
    labels: dict[Label, Rule] = {}
    # The labels as people gave them, each under the name of the head that learns it.
    heads: dict[str, Rule] = {}
    marked_words: str = ""
    spans: str = ""
    group_by: list[str] = []
    erase: re.Pattern | None = None

    use: Literal["train", "unlabelled", "test", "thresholds", "lexicon", "none"] = "train"
    panel: str = ""
    panel_size: int = 2000

    @property
    def role(self) -> str:
        """The file's `use`, or "none" if it is only for measuring."""
        return "none" if self.panel or self.use == "test" else self.use

    def with_heads_as_labels(self) -> "Source":
        """Return a copy with `heads` as its labels. A source with no heads keeps its labels."""
        return self.model_copy(update={"labels": self.heads or self.labels})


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
    """Read a source's posts. A missing label is unknown, and grouped rows average `toxicity`."""
    return list(read_groups_of_rows(source, assets).values())


def read_groups_of_rows(source: Source, assets: Path) -> dict[Any, Post]:
    """Return a post for each group of rows, keyed by its `group_by` cells or its row number."""
    path, groups = assets / source.path, defaultdict(list)
    for number, row in enumerate(_read_table(path, source)):
        try:
            key = tuple(row[column] for column in source.group_by) or number
            groups[key].append(_read_row(row, source, str(path)))
        except KeyError as missing:
            raise InputError(
                f"{path} has no column {missing}. It has {list_names([*row])}."
            ) from None
    return {key: _average(posts) for key, posts in groups.items() if posts[0].text.strip()}


def _read_table(path: Path, source: Source) -> Iterator[Mapping[str, Any]]:
    if path.suffix == ".parquet":
        from pyarrow import parquet

        with loading(f"table {path}"):
            yield from parquet.read_table(path).to_pylist()
    elif path.suffix == ".json" or source.json_lines:
        with loading(f"table {path}"):
            values = [*srsly.read_jsonl(path)] if source.json_lines else [srsly.read_json(path)]
        if source.rows_key:
            values = [row for value in values for row in value[source.rows_key]]
        elif not source.json_lines:
            values = values[0]
        for row in values:
            yield dict(zip(source.header, row, strict=True)) if source.header else row
    else:
        with path.open("rb") as file, reading_text(file, str(path), "utf-8") as lines:
            yield from (_match_lines if source.line else _read_cells)(lines, path, source)


def _read_cells(lines: Iterable[str], path: Path, source: Source) -> Iterator[dict[str, str]]:
    has_quotes = path.suffix != ".tsv" if source.has_quotes is None else source.has_quotes
    rows = (cells for _, cells in read_rows(lines, str(path), has_quotes=has_quotes))
    header = source.header or next(rows, [])
    # A bare carriage return breaks a few rows in two. The second part has the labels.
    return (dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header))


def _match_lines(lines: Iterable[str], path: Path, source: Source) -> Iterator[dict[str, str]]:
    for number, line in enumerate(lines, start=1):
        if source.line and (found := source.line.fullmatch(line.rstrip("\r\n"))):
            yield found.groupdict()
        elif line.strip():
            raise InputError(f"{path}, line {number}: it does not match the source's `line`.")


def _read_row(row: Mapping[str, Any], source: Source, place: str) -> Post:
    text = str(row[source.text])
    if source.spans:
        text, ranges = _read_spans(text, str(row[source.spans]), source, place)
    else:
        text = (source.erase.sub("", text) if source.erase else text).strip()
        words = set(row[source.marked_words].split(",")) if source.marked_words else set()
        found = re.finditer(r"\S+", text) if words else []
        ranges = merge_ranges(word.span() for word in found if word[0] in words)
    labels = {name: _read_label(row, rule, place) for name, rule in source.labels.items()}
    known = {str(name): value for name, value in labels.items() if value is not None}
    is_told_by_spans = source.spans and TOXIC not in source.labels
    toxicity = float(bool(ranges)) if is_told_by_spans else known.pop(TOXIC, None)
    return Post(text, ranges, (), toxicity, bool(ranges), cats=known)


def _read_spans(text: str, cell: str, source: Source, place: str) -> tuple[str, list[Range]]:
    """Return the text and its trimmed ranges. Published ones often overrun a word or the text."""
    try:
        marks = _MARKS.validate_python(ast.literal_eval(cell or "[]"))
    except (ValueError, SyntaxError):
        raise InputError(
            f"{place}: {source.spans} must list offsets or (start, end) pairs, not {cell[:40]!r}."
        ) from None
    if source.erase:
        # Replace with spaces, so that no offset moves.
        text = source.erase.sub(lambda found: " " * len(found[0]), text)
    ranges = merge_ranges((one, one + 1) if isinstance(one, int) else one for one in marks)
    inside = (trim(text, start, min(end, len(text))) for start, end in ranges if start < len(text))
    return text, [(start, end) for start, end in inside if start < end]


def _read_label(row: Mapping[str, Any], rule: Rule, place: str) -> float | None:
    if isinstance(rule, float):
        return rule
    if not isinstance(rule, Coded):
        cells = (str(row[column]) for column in ([rule] if isinstance(rule, str) else rule))
        given = [_TRUTHS.get(cell, cell) for cell in cells if cell not in _NOT_RATED]
        return fmean(parse_share(cell, place) for cell in given) if given else None
    columns = [rule.column] if isinstance(rule.column, str) else rule.column
    cell = " ".join(str(row[column]) for column in columns)
    return next((value for code, value in rule.values.items() if code.fullmatch(cell)), None)


def _average(posts: list[Post]) -> Post:
    labels = [post.toxicity for post in posts if post.toxicity is not None]
    return posts[0]._replace(toxicity=fmean(labels)) if len(labels) > 1 else posts[0]
