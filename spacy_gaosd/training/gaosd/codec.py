"""Between posts and the ids that the generator reads and writes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from tokenizers import Tokenizer

from ...core.markup import Marker, mark, unmark
from ...core.offsets import Range
from ...core.posts import HARMLESS, Post, kind_of

# Each ends in another letter, so their last pieces differ with any tokenizer.
_PROMPTS = {
    HARMLESS: " polite",
    "insult": " insult",
    "profanity": " swear",
    "identity_attack": " racism",
    "threat": " threats",
}


class PostCodec:
    """GPT-2's ids, and two more for the markers.

    Markers go in by id: control tokens typed in a post must stay text, and the switch that sees
    to that would split a marker's name too.
    """

    prompt_size = 0  # How many of a sample's first ids are given, and not drawn.

    def __init__(self, tokenizer: Tokenizer, end_id: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self.end_id = end_id
        self.n_pieces: int = tokenizer.get_vocab_size()
        self.marker_ids = {Marker.OPEN: self.n_pieces, Marker.CLOSE: self.n_pieces + 1}
        self.bracket_ids = [self._encode_text(bracket)[-1] for bracket in (" [", "]")]
        self._markers = {marker_id: marker for marker, marker_id in self.marker_ids.items()}

    def encode(self, post: Post) -> list[int]:
        """The ids of the marked post, and the end of text."""
        # With a space in front, the first word has the pieces that it has anywhere else.
        spaced = Post(f" {post.text}", [(start + 1, end + 1) for start, end in post.ranges])
        ids: list[int] = []
        for part in mark(spaced):
            if isinstance(part, Marker):
                ids.append(self.marker_ids[part])
            else:
                ids += self._encode_text(part)
        return [*ids, self.end_id]

    def decode(self, ids: Sequence[int]) -> Post:
        """Reverse `encode`. Raises MarkingError if the markers are out of order."""
        text, ranges, *_ = unmark(self._parts(ids[:-1]))
        shift = int(text.startswith(" "))
        return Post(text[shift:], [(start - shift, end - shift) for start, end in ranges])

    def find_pieces(self, ids: Sequence[int], place: Range) -> Range:
        """Which of a sample's ids wrote these characters of its text."""
        ends = [len(self.decode([*ids[:stop], self.end_id]).text) for stop in range(1, len(ids))]
        start, end = place
        # A piece may run past the end, and several may share one character.
        return bisect_right(ends, start), max(bisect_left(ends, end) + 1, bisect_right(ends, end))

    def _encode_text(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _parts(self, ids: Sequence[int]) -> Iterator[str | Marker]:
        for is_marker, run in groupby(ids, self._markers.__contains__):
            if is_marker:
                yield from (self._markers[marker_id] for marker_id in run)
            else:
                yield self._tokenizer.decode(list(run), skip_special_tokens=False)


class SteeredCodec(PostCodec):
    """One piece that asks for a kind, and then plain text. A judge gives the spans."""

    prompt_size = 1

    def encode(self, post: Post) -> list[int]:
        return [self.ask_for(kind_of(post)), *super().encode(Post(post.text, []))]

    def decode(self, ids: Sequence[int]) -> Post:
        return super().decode(ids[1:])

    def ask_for(self, kind: str) -> int:
        return self._encode_text(_PROMPTS.get(kind, _PROMPTS["insult"]))[-1]
