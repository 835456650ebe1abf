"""Posts in `.spacy` files."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, SpanGroup

from ..core.errors import InputError
from ..core.posts import Post, is_toxic
from ..core.results import TOXIC
from ..core.words import find_words, snap_to_words
from .outputs import replacing_file
from .span_groups import CORPUS_FORMAT, SPANS_KEY, make_group, read_gold, require_gold


@cache
def blank_pipeline() -> Language:
    """Return a shared blank pipeline for making training docs.

    Using it keeps their words out of the vocabulary of a pipeline that will be saved.
    """
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy-gaosd.Tokenizer.v1"}}}
    return spacy.blank("en", config=config)


def to_doc(post: Post, key: str = SPANS_KEY) -> Doc:
    """Make a gold doc, with spans on whole words and the given ranges in `attrs["offsets"]`."""
    doc = blank_pipeline().make_doc(post.text)
    doc.cats.update(post.cats)
    if post.toxicity is not None:
        doc.cats[TOXIC] = post.toxicity
    if post.has_span_labels:
        doc.spans[key] = make_group(
            doc,
            key,
            snap_to_words(find_words(post.text), post.ranges) if post.ranges else [],
            offsets=[list(bounds) for bounds in post.ranges],
            format_version=CORPUS_FORMAT,
            **({"ratings": [list(map(list, one)) for one in post.ratings]} if post.ratings else {}),
        )
    elif not is_toxic(post.toxicity or 0):
        # Without a group, it would be read as having no spans.
        doc.spans[key] = make_group(doc, key, [], unknown=True, format_version=CORPUS_FORMAT)
    return doc


def count_repairs(posts: Iterable[Post]) -> int:
    """Count the gold ranges that start or end in white space or inside a word."""
    count = 0
    for text, ranges, *_ in posts:
        starts, ends = (set(edges) for edges in find_words(text).T.tolist())
        count += sum(start not in starts or end not in ends for start, end in ranges)
    return count


def write_corpus(path: Path, posts: Iterable[Post], key: str = SPANS_KEY) -> None:
    write_docs(path, (to_doc(post, key) for post in posts))


def require_corpus_name(path: Path) -> None:
    if path.suffix != ".spacy":
        raise InputError(f"Will not write {path}: spaCy reads a corpus only from a .spacy file.")


def write_docs(path: Path, docs: Iterable[Doc], *, with_ents: bool = False) -> None:
    require_corpus_name(path)
    corpus = DocBin(attrs=["ORTH", "ENT_IOB", "ENT_TYPE"] if with_ents else ["ORTH"])
    encoded: dict[str, bytes] = {}
    for doc in docs:
        if any(doc.spans.values()):
            corpus.add(doc)
            continue
        # Encoding a span group is slow, and most docs have one of a few empty ones.
        if (key := repr({name: own.attrs for name, own in doc.spans.items()})) not in encoded:
            encoded[key] = doc.spans.to_bytes()
        groups = dict(doc.spans)
        doc.spans.clear()
        corpus.add(doc)
        doc.spans.update(groups)
        corpus.span_groups[-1] = encoded[key]
    with replacing_file(path) as draft:
        corpus.to_disk(draft)


def read_corpus(path: Path, key: str = SPANS_KEY, *, may_be_empty: bool = False) -> list[Post]:
    """Read a `.spacy` file as posts, checking their gold labels and their lengths."""
    docs = read_docs(path)
    if not docs and not may_be_empty:
        raise InputError(f"{path} holds no posts.")
    try:
        if any(doc.spans or TOXIC not in doc.cats for doc in docs):
            require_gold(docs, key)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    posts = []
    for number, doc in enumerate(docs, start=1):
        try:
            posts.append(read_gold(doc, key))
        except InputError as error:
            raise InputError(f"{path}, doc {number}: {error}") from None
        require_length(f"{path}, doc {number}", posts[-1].text)
    return posts


def read_marked(path: Path, key: str = SPANS_KEY) -> list[Post]:
    """Read a corpus, leaving out the toxic comments in which nobody has marked spans."""
    posts = [post for post in read_corpus(path, key) if post.has_span_labels]
    if not posts:
        raise InputError(f"{path} has no gold spans.")
    return posts


def list_span_labels(path: Path, key: str) -> list[str]:
    return sorted({span.label_ for doc in read_docs(path) for span in doc.spans.get(key, [])})


def read_docs(path: Path) -> list[Doc]:
    data = path.read_bytes()
    try:
        return list(_decode_docs(DocBin().from_bytes(data)))
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is not a .spacy corpus, or it is damaged. Make it with `gaosd convert`."
        ) from None


def _decode_docs(corpus: DocBin) -> Iterator[Doc]:
    """Decode each different empty span group only once, as `write_docs` encodes them."""
    encoded, corpus.span_groups = corpus.span_groups, [b""] * len(corpus)
    empty: dict[bytes, dict[str, dict]] = {}
    for doc, groups in zip(corpus.get_docs(blank_pipeline().vocab), encoded, strict=True):
        if groups in empty:
            for name, attrs in empty[groups].items():
                doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs)
        elif not any(doc.spans.from_bytes(groups).values()):
            empty[groups] = {name: own.attrs for name, own in doc.spans.items()}
        yield doc


def require_length(place: str, text: str, limit: int = 1_000_000) -> None:
    """Refuse a text that is over the limit, which defaults to spaCy's `nlp.max_length`."""
    if len(text) > limit:
        raise InputError(f"{place}: the text has {len(text):,} characters; the limit is {limit:,}.")
