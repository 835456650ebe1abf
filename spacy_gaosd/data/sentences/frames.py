"""Sentence frames: "(All|Most) {people} are [fools]" has a choice, a slot and a toxic span."""

import random
import re
from pathlib import Path

from ...posts import Post
from ..marked import Marker, unmark
from .groups import Group

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(adj|a|people)\}")
_TAKES_AN = re.compile(r"(?!eu|uk|ug|uni)[aeiou]|lgb", re.I)
_MARKERS = {"[": Marker.OPEN, "]": Marker.CLOSE}


def read_frames(name: str) -> list[str]:
    return (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()


def fill(frame: str, group: Group, rng: random.Random) -> Post:
    """{adj} is the group's term, {a} is that with its article, and {people} names its members."""
    plural = group.plural if group.plural and rng.random() < 0.6 else f"{group.term} people"
    article = "an" if _TAKES_AN.match(group.term) else "a"
    slots = {"adj": group.term, "a": f"{article} {group.term}", "people": plural}
    chosen = " ".join(_CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), frame).split())
    parts: list[str | Marker] = [
        _MARKERS.get(part) or _SLOT.sub(lambda slot: slots[slot[1]], part)
        for part in re.split(r"([\[\]])", chosen)
    ]
    post = unmark(parts)
    starts_with_slot = frame.startswith("{") and post.text[0].isascii()
    return post._replace(text=post.text[0].upper() + post.text[1:]) if starts_with_slot else post
