"""The steps that turn a comment into the plain text that the encoder reads."""

from .lexicon import Lexicon
from .plain_text import PlainText
from .prefilter import reveal_quickly
from .web_text import (
    compose_letters,
    name_emoji,
    read_hashtags,
    read_references,
    read_spaced_stars,
    skip_addresses,
    skip_styles,
)


def read_plainly(text: str, lexicon: Lexicon, *, knows_chat: bool) -> PlainText:
    """Undo a comment's markup and disguises.

    `knows_chat` also replaces emoji with their names and drops mentions and links, for a model that
    was trained that way.
    """
    plain = PlainText(text, list(read_references(text)))
    plain = plain.then(list(compose_letters(plain.text)))
    plain = plain.then(skip_styles(plain.text))
    if knows_chat:
        plain = plain.then(list(skip_addresses(plain.text, lexicon)))
    plain = plain.then(list(read_hashtags(plain.text, lexicon)))
    plain = plain.then(list(read_spaced_stars(plain.text, lexicon)))
    plain = plain.then(reveal_quickly(plain.text, lexicon).readings)
    return plain.then(list(name_emoji(plain.text, lexicon))) if knows_chat else plain
