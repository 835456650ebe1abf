"""Keeping the samples that are fit to train on."""

from collections.abc import Iterable
from typing import NamedTuple

from ...core.markup import MarkingError
from ...core.posts import Post, fingerprint
from ..data.sexual_content import is_sexual
from .codec import PostCodec
from .contact_details import replace_contact_details

DROP_REASONS = ("no_end", "unbalanced", "empty_span", "no_span", "copy", "held_out", "duplicate")


class Sample(NamedTuple):
    post: Post
    ids: list[int]  # As drawn. Encoding the text again may give other ids.


def has_long_span(post: Post, max_words: int | None) -> bool:
    sizes = (len(post.text[start:end].split()) for start, end in post.ranges)
    return max_words is not None and max(sizes, default=0) > max_words


class SampleFilter:
    def __init__(
        self,
        codec: PostCodec,
        *,
        originals: Iterable[Post],
        held_out: Iterable[Post],
        max_span_words: int | None = None,
    ) -> None:
        self._codec, self._max_span_words = codec, max_span_words
        self._known = {fingerprint(post.text): "held_out" for post in held_out}
        for post in originals:
            # The generator saw the second form.
            for form in (post, replace_contact_details(post)):
                self._known[fingerprint(form.text)] = "copy"

    def __call__(self, drawn: Iterable[list[int]]) -> tuple[list[Sample], dict[str, int]]:
        """Return the usable samples, and how many were dropped for each reason."""
        kept: dict[str, Sample] = {}
        dropped = dict.fromkeys(DROP_REASONS, 0)
        for ids in drawn:
            if ids[-1] != self._codec.end_id:
                dropped["no_end"] += 1
                continue
            try:
                post = self._codec.decode(ids)
            except MarkingError as error:
                dropped[str(error)] += 1
                continue
            key = fingerprint(post.text)
            if not post.ranges:
                dropped["no_span"] += 1
            elif has_long_span(post, self._max_span_words):
                dropped["long_span"] = dropped.get("long_span", 0) + 1
            elif is_sexual(post):
                # Rewarding it would teach the generator to write more.
                dropped["sexual"] = dropped.get("sexual", 0) + 1
            elif key in self._known:
                dropped[self._known[key]] += 1
            elif key in kept:
                dropped["duplicate"] += 1
            else:
                kept[key] = Sample(post, ids)
        return list(kept.values()), dropped
