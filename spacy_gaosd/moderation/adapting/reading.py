"""The examples to adapt on, from a corpus, a table of decisions, or a folder of such tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ...core.posts import is_toxic, text_hash
from ...formats.comment_files import ReadOptions
from ...formats.corpus import read_corpus
from ...pipeline.loading import find_tagger
from ..decisions import CHANGED, REPEATED, DecisionReader, keep_latest
from .lessons import Example


def read_examples(
    nlp: Language, source: Path, options: ReadOptions, label_key: str | None
) -> tuple[list[Example], Counter[str], dict[str, str]]:
    """Return one example for each text, the counts of rows left out, and the files skipped."""
    skipped, skipped_files = Counter[str](), {}
    if source.suffix == ".spacy":
        examples = _read_corpus(source, find_tagger(nlp).key)
    else:
        reader = DecisionReader(source, options, label_key)
        skipped, skipped_files = reader.skipped, reader.skipped_files
        examples = [
            Example(text, decision.is_toxic, decision.ranges or None, decision.time)
            for text, decision in keep_latest([*reader.read_texts(nlp)], skipped)
        ]
    by_text = defaultdict(list)
    for example in sorted(examples, key=lambda one: one.time):
        by_text[text_hash(example.text)].append(example)
    return [_settle(own, skipped) for own in by_text.values()], +skipped, skipped_files


def _read_corpus(path: Path, key: str) -> list[Example]:
    posts, time = read_corpus(path, key), path.stat().st_mtime
    has_labels = any(post.toxicity is not None for post in posts)
    return [
        Example(
            post.text,
            (bool(post.ranges) or is_toxic(post.toxicity or 0)) if has_labels else None,
            post.ranges
            if post.ranges or (post.toxicity is None and post.has_span_labels)
            else None,
            time,
        )
        for post in posts
        if post.text.strip()
    ]


def _settle(copies: Sequence[Example], skipped: Counter[str]) -> Example:
    """Merge the examples of one text, which several people may have written.

    The text gets its commonest label or, in a tie, its latest.
    """
    label = Counter(one.is_toxic for one in reversed(copies)).most_common(1)[0][0]
    agreeing = [one for one in copies if one.is_toxic == label]
    skipped.update({REPEATED: len(agreeing) - 1, CHANGED: len(copies) - len(agreeing)})
    marked = [one for one in agreeing if one.ranges] or agreeing
    return marked[-1]._replace(time=agreeing[-1].time)
