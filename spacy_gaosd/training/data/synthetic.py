"""Sentences made from frames: about identity groups, and about words that have two senses."""

import random
from collections.abc import Iterator
from pathlib import Path

from ...core.posts import Post, labelled_comment
from ...formats.tables import read_columns
from ...moderation.templates import fill, read_frames, read_groups
from .written import with_kinds

# How many sentences to draw from each file's frames.
_FRAMES = {"identity-harmless.txt": 7000, "other-senses.txt": 1500}
# The templates of Dixon et al. that are measured on. Earlier releases trained on the others.
_HELD_OUT_TEMPLATES = ("being_adj", "am_hate_adj")


def write_sentences() -> Iterator[Post]:
    """Fill the frames. A sentence with a span is an insult, and any other is harmless."""
    rng = random.Random(0)
    groups = [group for group in read_groups() if not group.is_held_out]
    for name, count in _FRAMES.items():
        for frame in rng.choices(read_frames(Path(__file__).parent / "sentences" / name), k=count):
            post = fill(frame, rng.choice(groups), rng)
            if rng.random() < 0.2:
                post = post._replace(text=post.text.lower())
            yield with_kinds(post, ["insult"] if post.ranges else [])


def read_held_out_templates(path: Path) -> Iterator[Post]:
    for _, (template, label, phrase) in read_columns(path, ["template", "toxicity", "phrase"]):
        if template in _HELD_OUT_TEMPLATES:
            yield labelled_comment(phrase, float(label == "toxic"))
