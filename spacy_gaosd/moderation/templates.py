"""Sentences about identity groups, made from model-written templates, which we call frames.

"(All|Most) {people} are [fools]" has a choice, a slot and a toxic span.
"""

import random
import re
from pathlib import Path
from typing import NamedTuple

from ..core.markers import CLOSE, OPEN, Marker, unmark
from ..core.posts import Post
from ..formats.tables import read_columns

AUDIT_FRAMES = Path(__file__).parent / "sentences"


_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(adj|a|people)\}")
_TAKES_AN = re.compile(r"(?!eu|uk|ug|uni)[aeiou]|lgb", re.I)
_MARKERS = {"[": OPEN, "]": CLOSE}


class Group(NamedTuple):
    term: str  # An adjective, such as "Muslim".
    plural: str = ""  # "Muslims", if there is such a noun.
    is_held_out: bool = False  # Then it is in no sentence that is written for training.


def read_groups() -> list[Group]:
    rows = read_columns(AUDIT_FRAMES / "groups.csv", ["term", "plural", "use"])
    return [Group(term, plural, use == "held-out") for _, (term, plural, use) in rows]


def read_frames(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def split_at_brackets(marked: str) -> list[str | Marker]:
    """Split a text at its square brackets, which become the markers of a span."""
    return [_MARKERS.get(part, part) for part in re.split(r"([\[\]])", marked)]


def fill(frame: str, group: Group, rng: random.Random) -> Post:
    """Make a post about a group from a frame.

    {adj} is the group's term, {a} is that with its article, and {people} names its members.
    """
    plural = group.plural if group.plural and rng.random() < 0.6 else f"{group.term} people"
    article = "an" if _TAKES_AN.match(group.term) else "a"
    slots = {"adj": group.term, "a": f"{article} {group.term}", "people": plural}
    chosen = " ".join(_CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), frame).split())
    parts: list[str | Marker] = [
        part if isinstance(part, Marker) else _SLOT.sub(lambda slot: slots[slot[1]], part)
        for part in split_at_brackets(chosen)
    ]
    post = unmark(parts)
    starts_with_slot = frame.startswith("{") and post.text[0].isascii()
    return post._replace(text=post.text[0].upper() + post.text[1:]) if starts_with_slot else post
