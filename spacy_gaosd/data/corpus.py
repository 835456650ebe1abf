"""Posts in `.spacy` files."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..errors import InputError
from ..files import replacing_file
from ..offsets import Post
from ..span_groups import CORPUS_FORMAT, SPANS_KEY, make_group, read_ranges, require_gold
from ..words import find_words, snap_to_words


@cache
def blank_pipeline() -> Language:
    """Docs for training are made here, so that their words never enter a saved vocabulary."""
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy-gaosd.Tokenizer.v1"}}}
    return spacy.blank("en", config=config)


def to_doc(post: Post, key: str = SPANS_KEY) -> Doc:
    """The spans cover whole words, and `attrs["offsets"]` keeps the ranges as they were given."""
    doc = blank_pipeline().make_doc(post.text)
    doc.spans[key] = make_group(
        doc,
        key,
        snap_to_words(find_words(post.text), post.ranges),
        offsets=[list(bounds) for bounds in post.ranges],
        format_version=CORPUS_FORMAT,
    )
    return doc


def count_repairs(posts: Iterable[Post]) -> int:
    """How many gold ranges start or end in white space or inside a word."""
    count = 0
    for text, ranges in posts:
        starts, ends = (set(edges) for edges in find_words(text).T.tolist())
        count += sum(start not in starts or end not in ends for start, end in ranges)
    return count


def write_corpus(path: Path, posts: Iterable[Post], key: str = SPANS_KEY) -> None:
    if path.suffix != ".spacy":
        raise InputError(f"Will not write {path}: spaCy reads a corpus only from a .spacy file.")
    docs = DocBin(attrs=["ORTH"], docs=(to_doc(post, key) for post in posts))
    with replacing_file(path) as draft:
        docs.to_disk(draft)


def read_corpus(path: Path, key: str = SPANS_KEY) -> list[Post]:
    docs = _read_docs(path)
    if not docs:
        raise InputError(f"{path} holds no posts.")
    try:
        require_gold(docs, key)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    posts = []
    for number, doc in enumerate(docs, start=1):
        try:
            posts.append(_to_post(doc, key))
        except InputError as error:
            raise InputError(f"{path}, doc {number}: {error}") from None
    return posts


def _read_docs(path: Path) -> list[Doc]:
    data = path.read_bytes()
    try:
        return list(DocBin().from_bytes(data).get_docs(blank_pipeline().vocab))
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is not a .spacy corpus, or it is damaged. Make it with `gaosd convert`."
        ) from None


def _to_post(doc: Doc, key: str) -> Post:
    text, max_length = doc.text, blank_pipeline().max_length
    if len(text) > max_length:
        raise InputError(f"The text has {len(text):,} characters; the limit is {max_length:,}.")
    return Post(text, read_ranges(doc, key))
