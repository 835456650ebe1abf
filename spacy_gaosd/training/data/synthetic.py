"""Training sentences made from frames and templates, about identity groups and other senses."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...core.posts import Mark, Post, labelled_comment
from ...formats.tables import read_columns
from ...moderation.templates import fill, read_frames, read_groups

# The sentences to draw from each file's frames, and the type of their spans.
_FRAMES = {
    "identity-harmless.txt": (7000, ""),
    "identity-attacks.txt": (3500, "identity_attack"),
    "other-senses.txt": (1500, "insult"),
}
# Where the hostile word is in each of Dixon et al.'s templates that training may see.
_TRAINING_TEMPLATES = {
    "name_adj": re.compile(r".* is a (\S+) (.+)"),
    "you_are_adj": re.compile(r"You are a (\S+) (.+)"),
    "verb_adj": re.compile(r"(\S+) (.+)"),
}
_HELD_OUT_TEMPLATES = ("being_adj", "am_hate_adj")
# There are 72,000 of name_adj, which differ in little but the name.
_MOST_OF_A_TEMPLATE = 800


def write_sentences(files: Iterable[str] = _FRAMES) -> Iterator[Post]:
    rng = random.Random(0)
    groups = [group for group in read_groups() if not group.is_held_out]
    for name in files:
        count, kind = _FRAMES[name]
        for frame in rng.choices(read_frames(Path(__file__).parent / "sentences" / name), k=count):
            post = fill(frame, rng.choice(groups), rng)
            if rng.random() < 0.2:
                post = post._replace(text=post.text.lower())
            yield _labelled(post, kind)


def read_training_templates(path: Path) -> Iterator[Post]:
    terms = {group.term.lower() for group in read_groups() if not group.is_held_out}
    by_template: dict[str, list[Post]] = {template: [] for template in _TRAINING_TEMPLATES}
    for template, is_toxic, phrase in _read_templates(path):
        found = template in by_template and _TRAINING_TEMPLATES[template].fullmatch(phrase)
        if found and found[2] in terms:
            post = Post(phrase, [found.span(1)] if is_toxic else [])
            by_template[template].append(_labelled(post, "identity_attack"))
    for posts in by_template.values():
        yield from random.Random(0).sample(posts, min(len(posts), _MOST_OF_A_TEMPLATE))


def read_held_out_templates(path: Path) -> Iterator[Post]:
    for template, is_toxic, phrase in _read_templates(path):
        if template in _HELD_OUT_TEMPLATES:
            yield labelled_comment(phrase, float(is_toxic))


def _read_templates(path: Path) -> Iterator[tuple[str, bool, str]]:
    for _, (template, label, phrase) in read_columns(path, ["template", "toxicity", "phrase"]):
        yield template, label == "toxic", phrase


def _labelled(post: Post, kind: str) -> Post:
    if not post.ranges:
        return labelled_comment(post.text, 0.0)
    marks = tuple(Mark(start, end, kind) for start, end in post.ranges)
    return post._replace(ratings=(marks,), toxicity=1.0)
