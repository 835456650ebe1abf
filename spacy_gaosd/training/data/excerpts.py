"""Sentences cut from longer posts."""

import re
from collections.abc import Iterable, Iterator

from ...core.offsets import merge_ranges
from ...core.posts import Post, labelled_comment

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
# If this share of raters found a comment toxic, one of its sentences may well be toxic.
_MOST_TOXIC_CLEAN = 0.2


def cut_sentences(posts: Iterable[Post]) -> Iterator[Post]:
    """Yield each sentence of two words or more, without labels."""
    texts = (text.strip() for post in posts for text in _SENTENCE.findall(post.text))
    return (Post(text, []) for text in texts if len(text.split()) > 1)


def cut_clean_sentences(posts: Iterable[Post]) -> Iterator[Post]:
    """Yield the sentences of clean comments, and the unmarked sentences of marked posts.

    Nearly every short post of the real data is toxic. Without these, the tagger learns that a
    short comment must have a word to mark.
    """
    for post in posts:
        marks = [mark for marks in post.ratings for mark in marks]
        is_clean = post.toxicity is not None and post.toxicity < _MOST_TOXIC_CLEAN
        sentences = list(_SENTENCE.finditer(post.text)) if marks or is_clean else []
        for found in sentences if len(sentences) > 1 else []:
            is_marked = any(mark.start < found.end() and found.start() < mark.end for mark in marks)
            if not is_marked and len(found[0].split()) > 1:
                yield labelled_comment(found[0].strip(), 0.0)


def cut_marked_sentences(posts: Iterable[Post]) -> Iterator[Post]:
    """Yield each sentence that has a span, with the span clipped to the sentence."""
    for post in posts:
        for found in _SENTENCE.finditer(post.text) if post.ranges else []:
            text, shift = found[0].rstrip(), found.start()
            if ranges := merge_ranges(
                (max(0, start - shift), min(len(text), end - shift)) for start, end in post.ranges
            ):
                yield Post(text, ranges)
