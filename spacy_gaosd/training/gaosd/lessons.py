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
    posts: list[Post]  # A sample that equals one of these is a copy.
    sequences: list[list[int]]
    pieces: set[int]  # That the generator's vocabulary must have.


def marked_posts(posts: list[Post], codec: PostCodec, settings: GeneratorSettings) -> Lessons:
    posts = list(cut_marked_sentences(posts)) if settings.sentences else posts
    short = [post for post in posts if not has_long_span(post, settings.max_span_words)]
    sequences = encode_posts(filterfalse(is_sexual, short), codec, settings.max_pieces)
    # From all the posts, so that its shape is that of a checkpoint of format 1.
    return Lessons(posts, sequences, set(chain(*encode_posts(short, codec, settings.max_pieces))))


def judged_sentences(posts: list[Post], codec: PostCodec, max_pieces: int, judge: Judge) -> Lessons:
    """The harmless sentences of toxic posts are near misses, so they are learnt as well."""
    fitting = _short_sentences(list(filterfalse(is_sexual, posts)), codec, max_pieces)
    labelled = [*filter(None, judge([post.text for post in fitting]))]
    sequences = list(map(codec.encode, filterfalse(is_sexual, labelled)))
    return Lessons(fitting, sequences, set(chain(*sequences)))


def real_sentences(path: Path, codec: PostCodec, max_pieces: int) -> list[list[int]]:
    """In the form of the generator's samples, and without their labels."""
    if sentences := _short_sentences(read_corpus(path), codec, max_pieces):
        return list(map(codec.encode, sentences))
    raise InputError(f"{path} has no sentence of up to {max_pieces} pieces.")


def _short_sentences(posts: Sequence[Post], codec: PostCodec, max_pieces: int) -> list[Post]:
    sentences = cut_sentences(map(replace_contact_details, posts))
    return [one for one in sentences if len(codec.encode(one)) <= max_pieces]
