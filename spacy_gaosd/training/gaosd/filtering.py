"""Keeping the samples that are fit to train on."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from ...core.markers import MarkingError
from ...core.posts import Post, fingerprint
from ..data.sexual_content import is_sexual
from .codec import PostCodec
from .contact_details import has_contact_details, replace_contact_details

DROP_REASONS = ("no_end", "unbalanced", "empty_span", "no_span", "copy", "held_out", "duplicate")


class Sample(NamedTuple):
    post: Post
    ids: list[int]  # As drawn. Encoding the text again may give other ids.


def has_long_span(post: Post, max_words: int | None) -> bool:
    sizes = (len(post.text[start:end].split()) for start, end in post.ranges)
    return max_words is not None and max(sizes, default=0) > max_words


class SampleFilter:
    """Decodes generated ids into posts, has any judge label them, and drops the unusable ones."""

    def __init__(
        self,
        codec: PostCodec,
        *,
        originals: Iterable[Post],
        held_out: Iterable[Post],
        max_span_words: int | None = None,
        judge: Callable[[Sequence[str]], Sequence[Post | None]] | None = None,
    ) -> None:
        self._codec, self._max_span_words, self._judge = codec, max_span_words, judge
        self._known = {fingerprint(post.text): "held_out" for post in held_out}
        for post in originals:
            # The generator was fine-tuned on the form without contact details.
            for form in (post, replace_contact_details(post)):
                self._known[fingerprint(form.text)] = "copy"

    def __call__(
        self, drawn: Iterable[list[int]], earlier: Iterable[Sample] = ()
    ) -> tuple[list[Sample], dict[str, int]]:
        """Return the usable samples, and how many were dropped for each reason."""
        readable, kept, dropped = [], [], Counter(dict.fromkeys(DROP_REASONS, 0))
        for ids in drawn:
            if ids[-1] != self._codec.end_id:
                dropped["no_end"] += 1
                continue
            try:
                readable.append(Sample(self._codec.decode(ids), ids))
            except MarkingError as error:
                dropped[str(error)] += 1

        posts = [one.post for one in readable]
        labelled = self._judge([post.text for post in posts]) if self._judge else posts
        taken = {fingerprint(one.post.text) for one in earlier}
        for (_, ids), post in zip(readable, labelled, strict=True):
            if post is None:
                dropped["unsure"] += 1
            elif fault := self.find_fault(post, taken):
                dropped[fault] += 1
            else:
                taken.add(fingerprint(post.text))
                kept.append(Sample(post, ids))
        return kept, dict(dropped)

    def find_fault(self, post: Post, taken: Container[str]) -> str | None:
        """Return the reason to drop a post, or None. `taken` has the kept posts' fingerprints."""
        if not (post.ranges or (self._judge and post.text.strip())):
            return "no_span"
        if has_long_span(post, self._max_span_words):
            return "long_span"
        if is_sexual(post):
            # Rewarding it would teach the generator to write more.
            return "sexual"
        if has_contact_details(post.text):
            # GPT-2 remembers some from its pretraining.
            return "contact_details"
        key = fingerprint(post.text)
        return self._known.get(key, "duplicate" if key in taken else None)
