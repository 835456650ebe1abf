"""A small pipeline that reads sentences, and has learnt to tell swearing from abuse."""

import random

import spacy
from thinc.api import fix_random_seed

from spacy_gaosd.core.posts import KINDS, Mark
from spacy_gaosd.models.optimizer import FusedAdamW

from .helpers import HEADS, make_examples, post

NGRAMS = {"@architectures": "spacy-gaosd.NgramEncoder.v1", "rows": 500, "width": 16}
SWEARING, ABUSE = "The damn bus is late.", "You are a damn idiot."
_TYPES = {"damn": "profanity", "idiot": "insult"}


def posts_of_kinds():
    frames = [
        "The {} bus is late.",
        "You are a {} friend.",
        "You are a {} «idiot».",
        "Bus 7 was {}.",
    ]
    for frame in frames:
        for word in ["«damn»", "big", "new", "real"]:
            one = post(frame.format(word))
            marks = tuple(Mark(a, b, _TYPES[one.text[a:b]]) for a, b in one.ranges)
            cats = {kind: float(kind in [mark.type for mark in marks]) for kind in KINDS}
            yield one._replace(ratings=(marks,), toxicity=float(bool(marks)), cats=cats)


def train_on_kinds(encoder, rate, steps=200, posts=None, **settings):
    nlp = spacy.blank("en")
    model = {"encoder": encoder, "head": {"@architectures": HEADS["piece"]}, "comment_weight": 3.0}
    model |= {"comment_score": "sentences", "comment_labels": ["toxic", *KINDS]} | settings
    nlp.add_pipe("toxic_spancat", config={"model": model})
    fix_random_seed(0)
    optimizer = FusedAdamW(rate, total_steps=steps)
    nlp.initialize(sgd=optimizer)
    examples = make_examples(nlp, posts or posts_of_kinds())
    for _ in range(steps):
        nlp.update(random.sample(examples, 8), sgd=optimizer)
        optimizer.step_schedules()
    return nlp
