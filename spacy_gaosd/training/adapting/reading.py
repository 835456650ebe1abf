"""The posts to adapt on, from a corpus, a table of decisions, or a folder of such tables."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from ...core.posts import Post, is_toxic, labelled_comment
from ...formats.comment_files import ReadOptions, open_comments
from ...formats.corpus import read_corpus
from ...moderation.decisions import DecisionReader
from ...moderation.folders import list_files
from ...moderation.routing import Router
from ...moderation.scored_rows import check_row
from ...pipeline.loading import find_tagger


def read_posts(
    nlp: Language, source: Path, options: ReadOptions, label_key: str | None
) -> tuple[list[Post], Counter[str]]:
    """Also count what was skipped. Exports overlap, so a decision is learnt only once."""
    tagger, skipped = find_tagger(nlp), Counter[str]()
    if source.suffix == ".spacy":
        posts = read_corpus(source, tagger.key)
    else:
        files = list_files(source, options)[0] if source.is_dir() else [source]
        posts = [
            post for path in files for post in _read_table(nlp, path, options, label_key, skipped)
        ]

    kept: dict[object, Post] = {}
    for number, post in enumerate(posts):
        label = None if post.toxicity is None else is_toxic(post.toxicity)
        key = number if label is None else (post.text, label)
        if label is not None and tagger.model.site_layer.learnt_label(post.text) == label:
            skipped["learnt before"] += 1
        else:
            skipped["repeated"] += key in kept
            kept[key] = post if post.ranges else kept.get(key, post)
    return list(kept.values()), +skipped


def _read_table(
    nlp: Language, path: Path, options: ReadOptions, label_key: str | None, skipped: Counter[str]
) -> Iterator[Post]:
    with open_comments(str(path), options) as file:
        reader, router = DecisionReader(file, label_key), Router(nlp)
        for record in reader.file.records:
            row = check_row(record, file.text_keys, nlp.max_length)
            result = router.check_language(row.result)
            if decision := reader.read(row._replace(result=result)):
                text, (label, ranges, _) = row.result.text, decision
                yield (
                    Post(text, ranges, toxicity=1.0)
                    if ranges
                    else labelled_comment(text, float(label))
                )
    skipped += reader.skipped
