"""Converting between posts and the token ids that the generator reads and writes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from tokenizers import Tokenizer

from ...core.markers import CLOSE, OPEN, Marker, mark, unmark
from ...core.offsets import Range
from ...core.posts import HARMLESS, Mark, Post, kind_of, with_text

_WORD = re.compile(r"[^\W_]+")
# Each ends in another letter, so their last pieces differ with any tokenizer.
_PROMPTS = {
    HARMLESS: " polite",
    "insult": " insult",
    "profanity": " swear",
    "identity_attack": " racism",
    "threat": " threats",
}


class PostCodec:
    """Encodes posts as GPT-2's ids, plus an opening marker for each label and one closing marker.

    With `labels`, it reads and writes each post's first rating. Without, its `ranges`.

    Markers are inserted by id. Special tokens typed in a post must stay plain text, and the
    tokenizer option that ensures this would split a marker's name too.
    """

    prompt_size = 0  # How many of a sample's first ids are given, and not drawn.

    def __init__(self, tokenizer: Tokenizer, end_id: int, labels: Sequence[str] = ()) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self.end_id = end_id
        self.n_pieces: int = tokenizer.get_vocab_size()
        self._has_labels = bool(labels)
        markers = [*(OPEN._replace(label=label) for label in labels or [""]), CLOSE]
        self.marker_ids = {marker: number for number, marker in enumerate(markers, self.n_pieces)}
        self.bracket_ids = [self.encode_text(" [" if one.opens else "]")[-1] for one in markers]
        self.label_ids = [self._encode_label(marker.label) for marker in markers]
        self._markers = {marker_id: marker for marker, marker_id in self.marker_ids.items()}

    def encode(self, post: Post) -> list[int]:
        """Return the ids of the post with its markers, followed by the end-of-text id."""
        # With a space in front, the first word has the pieces that it has anywhere else.
        text, ranges, ratings, *_ = with_text(post, f" {post.text}", lambda place: place + 1)
        ids: list[int] = []
        for part in mark(text, ratings[0] if self._has_labels else [Mark(*v, "") for v in ranges]):
            if isinstance(part, Marker):
                ids.append(self.marker_ids[part])
            else:
                ids += self.encode_text(part)
        return [*ids, self.end_id]

    def decode(self, ids: Sequence[int]) -> Post:
        """Reverse `encode`. Raises MarkingError if the markers are out of order."""
        post = unmark(self._parts(ids[:-1]))
        shift = int(post.text.startswith(" "))
        return with_text(post, post.text[shift:], lambda place: place - shift)

    def find_pieces(self, ids: Sequence[int], place: Range) -> Range:
        """Return the range of a sample's ids that wrote these characters of its text."""
        ends = [len(self.decode([*ids[:stop], self.end_id]).text) for stop in range(1, len(ids))]
        start, end = place
        # A piece may run past the end, and several may share one character.
        return bisect_right(ends, start), max(bisect_left(ends, end) + 1, bisect_right(ends, end))

    def encode_text(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def decode_text(self, ids: Sequence[int]) -> str:
        """Return the text before the first marker or end-of-text id."""
        plain = takewhile(lambda one: one != self.end_id and one not in self._markers, ids)
        return self._tokenizer.decode([*plain])

    def _encode_label(self, label: str) -> list[int]:
        return self.encode_text("".join(f" {word}" for word in _WORD.findall(label.lower())))

    def _parts(self, ids: Sequence[int]) -> Iterator[str | Marker]:
        for is_marker, run in groupby(ids, self._markers.__contains__):
            if is_marker:
                yield from (self._markers[marker_id] for marker_id in run)
            else:
                yield self._tokenizer.decode(list(run), skip_special_tokens=False)


class SteeredCodec(PostCodec):
    """Encodes a post as one token that asks for a kind, then plain text. A judge adds the spans."""

    prompt_size = 1

    def encode(self, post: Post) -> list[int]:
        return [self.ask_for(kind_of(post)), *super().encode(Post(post.text, []))]

    def decode(self, ids: Sequence[int]) -> Post:
        return super().decode(ids[1:])

    def ask_for(self, kind: str) -> int:
        """Return the id of the token that asks for a kind. Unknown kinds ask for an insult."""
        return self.encode_text(_PROMPTS.get(kind, _PROMPTS["insult"]))[-1]
