"""Turning labelled spans from other tools into a spaCy corpus."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..core.errors import InputError
from ..core.messages import counted
from ..core.posts import Post
from .corpus import count_repairs, write_corpus
from .exports.offsets import ADVICE
from .exports.reader import ExportReader
from .semeval import read_semeval

_TWO_LETTERS = re.compile(r"\w\w")
# Warn if more spans than this cut a word. Raters' slips cut fewer, but a wrong offset unit
# shifts every span after an emoji or a line break.
_USUAL_SHARE_CUT = 0.1


@dataclass
class Conversion:
    """What `convert` wrote, repaired and skipped. Print it to read the report."""

    kind: str
    posts: int
    spans: int
    repaired: int
    notes: Counter[str]  # What else was skipped or mended, and how often.
    cut_words: int = 0

    def __str__(self) -> str:
        posts, spans = counted(self.posts, "posts"), counted(self.spans, "spans")
        counts = f"{posts}, {spans}, {self.repaired:,} repaired to whole words"
        notes = "".join(f"\n  {counted(count, note)}" for note, count in self.notes.items())
        if self.cut_words > _USUAL_SHARE_CUT * self.spans:
            notes += f"\nWarning: {counted(self.cut_words, 'spans')} cut a word. {ADVICE}"
        return f"{counts}, from {self.kind}.{notes}"


def convert(
    source: str | Path,
    output: str | Path,
    *,
    labels: Sequence[str] = (),
    limit: int = 0,
    encoding: str = "utf-8",
    text_key: str | None = None,
    offset_unit: str | None = None,
    skip_unmarked: bool = False,
) -> Conversion:
    """Write a spaCy corpus from the labels of SemEval, Prodigy, Doccano or Label Studio.

    Args:
        source: SemEval's CSV file, or a tool's export in JSON or JSON Lines.
        output: The `.spacy` file to write.
        labels: The labels of spans, or of whole texts, that mean toxic. By default, all spans do.
        limit: Take only so many posts from the start. 0 is all.
        encoding: The file's text encoding.
        text_key: The field that holds the text, if it has none of the usual names.
        offset_unit: What the offsets count: "code-points", "utf-16", "utf-16-lf" or "graphemes".
            The default is the tool's usual one.
        skip_unmarked: Whether to leave out a text with no span, and not take it as clean.

    Returns:
        The counts of posts and spans, and of all that was repaired or skipped.
    """
    source, output = Path(source), Path(output)
    if source.suffix == ".spacy":
        raise InputError(f"{source} is a spaCy corpus already.")
    labels = [labels] if isinstance(labels, str) else labels
    reader = ExportReader(labels, text_key, offset_unit, skip_unmarked)
    if source.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        found = reader.read(source, encoding)
    elif labels:
        raise InputError("SemEval's spans have no labels for --label to pick from.")
    elif text_key or offset_unit or skip_unmarked:
        raise InputError("--text-key, --offset-unit and --skip-unmarked are for JSON exports.")
    else:
        found = read_semeval(source, encoding=encoding)
    posts = list(islice(found, limit or None))
    if not posts:
        skipped = "".join(f" {counted(count, note)}." for note, count in reader.notes.items())
        raise InputError(f"{source} holds no posts.{skipped}")
    write_corpus(output, posts)
    kind = " and ".join(reader.tools) or "SemEval's format"
    spans = sum(len(post.ranges) for post in posts)
    reader.notes["posts with a label for the whole text"] = sum(
        post.toxicity is not None for post in posts
    )
    return Conversion(
        kind,
        len(posts),
        spans,
        count_repairs(posts),
        +reader.notes,
        cut_words=_count_cuts(posts) if reader.tools else 0,
    )


def _count_cuts(posts: Sequence[Post]) -> int:
    """Count the spans that start or end in the middle of a word."""
    return sum(
        any(edge and _TWO_LETTERS.match(post.text, edge - 1) for edge in bounds)
        for post in posts
        for bounds in post.ranges
    )
