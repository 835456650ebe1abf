"""Turning labelled spans from other tools into a spaCy corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..core.errors import InputError, counted
from .corpus import count_repairs, write_corpus
from .exports import ExportReader
from .semeval import read_semeval


@dataclass
class Conversion:
    kind: str
    posts: int
    spans: int
    repaired: int
    notes: Counter[str]  # What else was skipped or mended, and how often.

    def __str__(self) -> str:
        posts, spans = counted(self.posts, "posts"), counted(self.spans, "spans")
        counts = f"{posts}, {spans}, {self.repaired:,} repaired to whole words"
        notes = "".join(f"\n  {counted(count, note)}" for note, count in self.notes.items())
        return f"{counts}, from {self.kind}.{notes}"


def convert(
    source: str | Path,
    output: str | Path,
    *,
    labels: Sequence[str] = (),
    limit: int = 0,
    encoding: str = "utf-8",
) -> Conversion:
    """Every span becomes TOXIC, unless `labels` picks some. `limit` takes the first posts only."""
    source, output = Path(source), Path(output)
    if source.suffix == ".spacy":
        raise InputError(f"{source} is a spaCy corpus already.")
    reader = ExportReader([labels] if isinstance(labels, str) else labels)
    if source.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        found = reader.read(source, encoding)
    elif labels:
        raise InputError("SemEval's spans have no labels for --label to pick from.")
    else:
        found = read_semeval(source, encoding=encoding)
    posts = list(islice(found, limit or None))
    if not posts:
        skipped = "".join(f" {counted(count, note)}." for note, count in reader.notes.items())
        raise InputError(f"{source} holds no posts.{skipped}")
    write_corpus(output, posts)
    kind = " and ".join(reader.tools) or "SemEval's format"
    spans = sum(len(post.ranges) for post in posts)
    return Conversion(kind, len(posts), spans, count_repairs(posts), +reader.notes)
