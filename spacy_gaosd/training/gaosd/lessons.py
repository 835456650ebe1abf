"""What the generator is fine-tuned on: marked posts or, with a judge, sentences and their kinds."""

from collections.abc import Sequence
from itertools import chain, filterfalse
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ...core.posts import Post
from ...formats.corpus import read_corpus
from ..data.excerpts import cut_marked_sentences, cut_sentences
from ..data.sexual_content import is_sexual
from ..settings import GeneratorSettings
from .codec import PostCodec
from .contact_details import replace_contact_details
from .filtering import has_long_span
from .fine_tuning import encode_posts
from .judge import Judge


class Lessons(NamedTuple):
    """The generator's fine-tuning data. A student's `Lesson` is a different thing."""

    posts: list[Post]  # A sample that equals one of these is a copy.
    sequences: list[list[int]]
    pieces: set[int]  # The ids that the generator's vocabulary must include.


def marked_posts(posts: list[Post], codec: PostCodec, settings: GeneratorSettings) -> Lessons:
    """Encode the posts that have spans, except those that are too long or may be sexual."""
    posts = list(cut_marked_sentences(posts)) if settings.sentences else posts
    short = [post for post in posts if not has_long_span(post, settings.max_span_words)]
    sequences = encode_posts(filterfalse(is_sexual, short), codec, settings.max_pieces)
    # The vocabulary includes the sexual posts' pieces, to match checkpoints of format 1.
    return Lessons(posts, sequences, set(chain(*encode_posts(short, codec, settings.max_pieces))))


def judged_sentences(posts: list[Post], codec: PostCodec, max_pieces: int, judge: Judge) -> Lessons:
    """Encode the posts' short sentences, each with the kind that the judge gives it."""
    # The harmless sentences of toxic posts are near misses, so they are learnt as well.
    fitting = _short_sentences(list(filterfalse(is_sexual, posts)), codec, max_pieces)
    labelled = [*filter(None, judge([post.text for post in fitting]))]
    sequences = list(map(codec.encode, filterfalse(is_sexual, labelled)))
    return Lessons(fitting, sequences, set(chain(*sequences)))


def real_sentences(path: Path, codec: PostCodec, max_pieces: int) -> list[list[int]]:
    """Encode a corpus's short sentences without their labels, to stand in for generated samples."""
    if sentences := _short_sentences(read_corpus(path), codec, max_pieces):
        return list(map(codec.encode, sentences))
    raise InputError(f"{path} has no sentence of up to {max_pieces} pieces.")


def _short_sentences(posts: Sequence[Post], codec: PostCodec, max_pieces: int) -> list[Post]:
    sentences = cut_sentences(map(replace_contact_details, posts))
    return [one for one in sentences if len(codec.encode(one)) <= max_pieces]
