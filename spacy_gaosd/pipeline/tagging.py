"""Finding the tagger in a pipeline, and running it over posts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.util import minibatch

from ..data.corpus import blank_pipeline
from ..errors import InputError, first_line
from ..metrics import score_posts
from ..models.tagger import Tagged
from ..posts import Post
from ..progress import progress_bar
from .toxic_spancat import ToxicSpanCategorizer


def load_pipeline(path: Path) -> Language:
    try:
        return spacy.load(path)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the pipeline {path}: {first_line(error)}") from error


def find_tagger(nlp: Language) -> ToxicSpanCategorizer:
    taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ToxicSpanCategorizer)]
    if len(taggers) != 1:
        raise InputError(f"The pipeline needs one toxic_spancat component; it has {len(taggers)}.")
    return taggers[0]


def tag_posts(tagger: ToxicSpanCategorizer, posts: Sequence[Post], label: str) -> list[Tagged]:
    tagged: list[Tagged] = []
    with progress_bar(label, len(posts), "posts") as bar:
        for batch in minibatch(posts, 1000):
            tagged += tagger.predict(blank_pipeline().make_doc(post.text) for post in batch)
            bar.update(len(batch))
    return tagged


def char_f1(tagger: ToxicSpanCategorizer, tagged: Iterable[Tagged], posts: Iterable[Post]) -> float:
    predicted = (tagger.decode(output).ranges for output in tagged)
    return score_posts(predicted, (post.ranges for post in posts)).f1
