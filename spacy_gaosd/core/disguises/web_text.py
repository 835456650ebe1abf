"""Reading a comment's web markup: character references, tags, mentions, links and emoji."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex
from anyascii import anyascii

from ..offsets import merge_ranges
from .lexicon import Lexicon
from .plain_text import Reading
from .prefilter import reveal_quickly
from .run_together import SECOND_PERSON, split_name
from .spellings import read_token

# Also matches a reference that is escaped twice, as those in feeds often are.
_REFERENCE = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,31});")
_STYLE = re.compile(
    r"""[<\[]/?(?:[bius]|em|strong|del|strike|spoiler)[>\]]
    | [<\[]/?(?:colou?r|font|span)(?:[ =][^<>\[\]]{0,80})?[>\]]
    | \x03(?:\d\d?(?:,\d\d?)?)? | \x04(?:[0-9a-f]{6})? | [\x02\x0f\x11\x16\x1d-\x1f]  # IRC
    | \x1b\[[\d;]{0,40}m  # Terminals
    | (?:§[0-9a-fk-or]|\^\d){1,4}(?=[a-z])  # Games
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MAY_HAVE_STYLE = re.compile(r"[<\[§^\x02-\x04\x0f\x11\x16\x1b\x1d-\x1f]")
# Markdown's marks count only in pairs around words, as stars also stand for letters.
_EMPHASIS = re.compile(
    r"(?<![\w*~|`])(\*{1,3}|_{1,3}|~~|\|\||`)(?=[^\W_])[^\n]{0,200}?(?<=[^\s*_~|`])(\1)(?![\w*~|`])"
)
_MAY_HAVE_EMPHASIS = re.compile(r"[*_~|`]")
_SPACED_STARS = re.compile(r"(?<![\w*])[A-Za-z](?: [A-Za-z*](?![\w*])){3,23}")
_CLUSTER = regex.compile(r"\X")
_HASHTAG = re.compile(r"(?<![\w&#/*@$%])#[A-Za-z]\w{3,63}(?!\w)", re.ASCII)
_HOST_AND_PATH = re.compile(r"(?:\w+://)?(?:www\.)?([^/?#]*)\.[^./?#]*([^?#]*)")
_HAS_ADDRESS = re.compile(r"[@/]|www\.")
_ADDRESS = re.compile(
    r"""(?:https?://|\bwww\.)[^\s<>"]*[^\s<>".,;:!?)\]]
    | <@[!&]?\d+>[,:]?
    | (?<![\w@/*$])(?:@|/?u/)(?P<name>\w(?:[\w.-]{0,62}\w)?)(?:@\w[\w.-]{0,62}\w)?[,:]?""",
    re.VERBOSE,
)
_LONGEST_ADDRESS = 200
_VARIANT = r"[\p{Emoji_Modifier}\ufe0e\ufe0f]*+"
# A run of the same emoji is one match, so it is named once.
EMOJI = regex.compile(rf"(?![©®™])(\p{{Extended_Pictographic}})(?:{_VARIANT}\1)*+{_VARIANT}\u200d?")


def read_references(text: str) -> Iterator[Reading]:
    """Yield a reading that decodes each HTML character reference, such as "&#105;"."""
    for found in _REFERENCE.finditer(text) if "&" in text else []:
        if (plain := html.unescape(html.unescape(found[0]))) != found[0]:
            yield Reading(*found.span(), plain)


def skip_styles(text: str) -> list[Reading]:
    """Return empty readings for style codes, such as bold, which are invisible even mid-word."""
    codes = [one.span() for one in _STYLE.finditer(text)] if _MAY_HAVE_STYLE.search(text) else []
    if _MAY_HAVE_EMPHASIS.search(text):
        codes += [one.span(group) for one in _EMPHASIS.finditer(text) for group in (1, 2)]
    return [Reading(start, end, "") for start, end in merge_ranges(codes)]


def compose_letters(text: str) -> Iterator[Reading]:
    """Yield NFC readings, as some systems store accents and parts of Korean syllables apart."""
    for found in [] if unicodedata.is_normalized("NFC", text) else _CLUSTER.finditer(text):
        if (composed := unicodedata.normalize("NFC", found[0])) != found[0]:
            yield Reading(found.start(), found.end(), composed)


def read_spaced_stars(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield a reading for each very rude word that is spaced and starred, as in "s t * p i d"."""
    for found in _SPACED_STARS.finditer(text) if " *" in text else []:
        word = "*" in found[0] and read_token(found[0].replace(" ", ""), lexicon)
        if word and lexicon.is_very_rude(word):
            yield Reading(*found.span(), word)


def read_hashtags(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield a reading that splits each hashtag of several words, unless it has a digit."""
    for found in _HASHTAG.finditer(text) if "#" in text else []:
        words = split_name(found[0], lexicon)
        if len(words) > 1 and not any(map(str.isdigit, found[0])):
            yield Reading(*found.span(), " ".join(words))


def read_addresses(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield the words inside each address (a mention or a link) if one of them is rude."""

    def split(name: str) -> list[str]:
        spaced = re.sub("[-_./]", " ", name[:_LONGEST_ADDRESS])
        return split_name(reveal_quickly(spaced, lexicon).text, lexicon)

    for found in _ADDRESS.finditer(text) if _HAS_ADDRESS.search(text) else []:
        link = None if found["name"] else _HOST_AND_PATH.match(found[0])
        name, path = map(split, link.groups() if link else (found["name"] or "", ""))
        # A link's path is usually a quoted headline, so it counts only if it has a word like "you".
        for words in [name] if SECOND_PERSON.isdisjoint(path) else [name, path]:
            if len(words) > 1 and lexicon.has_rude(words):
                end = found.start() + len(found[0].rstrip(",:"))
                yield Reading(found.start(), end, " ".join(words))


def skip_addresses(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield an empty reading for each mention and link, so that adding one cannot move a score.

    A mention that is a rude word is kept, or an @ in front would hide the word.
    """
    for found in _ADDRESS.finditer(text) if _HAS_ADDRESS.search(text) else []:
        name = (found["name"] or "").lower()
        spellings = [name, read_token(name, lexicon) or "", f"a{name}"] if name else []
        if not lexicon.has_rude(spellings):
            yield Reading(*found.span(), "")


def name_emoji(text: str, lexicon: Lexicon) -> Iterator[Reading]:
    """Yield a reading of each emoji as its name, as the encoder knows words but not emoji.

    Two emoji glued around a rude word are read as spaces, as their names would dilute its score.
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
