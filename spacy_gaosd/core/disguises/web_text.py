"""What the web adds to a comment: character references, tags, mentions, links and emoji."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

import regex
from anyascii import anyascii

from .lexicon import Lexicon
from .plain_text import Reading
from .spellings import read_token

# Escaped twice, as feeds often are, it is still one character.
_REFERENCE = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,31});")
_STYLE = re.compile(r"[<\[]/?(?:[bius]|em|strong|del|strike|spoiler)[>\]]", re.IGNORECASE)
_HAS_ADDRESS = re.compile(r"[@/]|www\.")
_ADDRESS = re.compile(
    r"""(?:https?://|\bwww\.)[^\s<>"]*[^\s<>".,;:!?)\]]
    | <@[!&]?\d+>[,:]?
    | (?<![\w@/*$])(?:@|/?u/)(?P<name>\w(?:[\w.-]{0,62}\w)?)(?:@\w[\w.-]{0,62}\w)?[,:]?""",
    re.VERBOSE,
)
_VARIANT = r"[\p{Emoji_Modifier}\ufe0e\ufe0f]*+"
# A row of the same emoji says it once.
EMOJI = regex.compile(rf"(?![©®™])(\p{{Extended_Pictographic}})(?:{_VARIANT}\1)*+{_VARIANT}\u200d?")


def read_references(text: str) -> Iterator[Reading]:
    for found in _REFERENCE.finditer(text) if "&" in text else []:
        if (plain := html.unescape(html.unescape(found[0]))) != found[0]:
            yield Reading(*found.span(), plain)


def skip_styles(text: str) -> list[Reading]:
    """HTML's and BBCode's tags for bold and the like, which show as nothing, even inside a word."""
    has_tags = "</" in text or "[/" in text
    return [Reading(*found.span(), "") for found in _STYLE.finditer(text)] if has_tags else []


def skip_addresses(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Read mentions and links as nothing, so that adding one cannot move a score.

    A rude word stays, or an @ in front would hide it.
    """
    for found in _ADDRESS.finditer(text) if _HAS_ADDRESS.search(text) else []:
        name = (found["name"] or "").lower()
        spellings = [name, read_token(name, lexicon) or "", f"a{name}"] if name else []
        if not lexicon.has_rude(spellings):
            yield Reading(*found.span(), "")


def name_emoji(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """The encoder knows no emoji, but it knows the words of their names.

    Two that are glued to a rude word only dress it up, and their names would drown it.
    """
    emoji = [] if text.isascii() else list(EMOJI.finditer(text))
    frames = {
        one.start()
        for before, after in pairwise(emoji)
        if lexicon.is_rude(text[before.end() : after.start()].lower())
        for one in (before, after)
    }
    for found in emoji:
        if found.start() in frames:
            yield Reading(found.start(), found.end(), " ")
        elif name := anyascii(found[1]).strip(":").replace("_", " "):
            yield Reading(found.start(), found.end(), f" {name} ")
