"""Converting between a corpus with any span labels and the sentences that the generator learns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...core.errors import InputError
from ...core.markers import with_marks
from ...core.offsets import trim
from ...core.posts import Mark, Post
from ...core.sentences import split_sentences
from ...formats.corpus import read_docs

# A span needs a label to have a marker of its own.
_NO_LABEL = "\0"


def read_labelled(path: Path, spans_key: str | None) -> list[Post]:
    """Read each doc's text and spans. Without a `spans_key`, the spans are its entities."""
    docs = read_docs(path)
    posts = [with_marks(doc.text, _list_marks(doc, spans_key)) for doc in docs]
    if not any(post.ranges for post in posts):
        keys = sorted({key for doc in docs for key, group in doc.spans.items() if group})
        hints = [f"--spans-key {key}" for key in keys] + ["--ents"] * any(doc.ents for doc in docs)
        place = "doc.ents" if spans_key is None else f"doc.spans[{spans_key!r}]"
        advice = f" Use {' or '.join(hints)}." if hints else ""
        raise InputError(f"{path} has no spans in {place}.{advice}")
    return posts


def _list_marks(doc: Doc, spans_key: str | None) -> list[Mark]:
    spans = doc.ents if spans_key is None else doc.spans.get(spans_key, [])
    marks = {
        Mark(*trim(doc.text, span.start_char, span.end_char), span.label_ or _NO_LABEL)
        for span in spans
    }
    return sorted(mark for mark in marks if mark.start < mark.end)


def marks_of(post: Post) -> Sequence[Mark]:
    return post.ratings[0] if post.ratings else ()


def has_overlap(post: Post) -> bool:
    return any(later.start < one.end for one, later in pairwise(marks_of(post)))


def list_marked_sentences(post: Post) -> Iterator[Post]:
    """Yield each sentence that has a span. Sentences that share a span stay together."""
    marks = marks_of(post)
    ends = [trim(post.text, *bounds)[1] for bounds in split_sentences(post.text)]
    # The stop in "U.S." or "Yahoo!" ends no sentence.
    cuts = [end for end in ends if not any(one.start < end <= one.end for one in marks)]
    for bounds in pairwise([0, *cuts, len(post.text)]):
        start, end = trim(post.text, *bounds)
        if own := [Mark(a - start, b - start, label) for a, b, label in marks if start <= a < end]:
            yield with_marks(post.text[start:end], own)


def to_labelled_doc(nlp: Language, post: Post, spans_key: str | None) -> Doc | None:
    """Return the post as a Doc, or None if a span cuts a token, which no component could learn."""
    doc = nlp.make_doc(post.text)
    found = [doc.char_span(a, b, label.strip(_NO_LABEL)) for a, b, label in marks_of(post)]
    spans = [span for span in found if span is not None]
    if len(spans) < len(found):
        return None
    if spans_key is None:
        doc.set_ents(spans)
    else:
        doc.spans[spans_key] = spans
    return doc
