"""Choosing the span threshold on held-out posts."""

from collections.abc import Sequence

from spacy.language import Language

from ..decoding import decode
from ..metrics import score_posts
from ..offsets import Post
from .tagging import find_tagger, tag_posts

# A finer grid would only fit the noise of a few hundred posts.
_CANDIDATES = [step / 20 for step in range(1, 20)]


def score_thresholds(nlp: Language, posts: Sequence[Post]) -> dict[float, float]:
    """Character F1 at each threshold, from one pass where `spacy find-threshold` makes one each."""
    tagger = find_tagger(nlp)
    scores = [tagger.unit_scores(tagged) for tagged in tag_posts(tagger, posts, "Tagging")]
    gold = [post.ranges for post in posts]

    def f1_at(threshold: float) -> float:
        pairs = zip(posts, scores, strict=True)
        return score_posts(
            (decode(post.text, own, threshold).ranges for post, own in pairs), gold
        ).f1

    return {threshold: f1_at(threshold) for threshold in _CANDIDATES}


def best_threshold(f1_by_threshold: dict[float, float]) -> float:
    """Of equally good thresholds, take the one nearest to 0.5."""
    return max(f1_by_threshold, key=lambda value: (f1_by_threshold[value], -abs(value - 0.5)))


def set_threshold(nlp: Language, threshold: float) -> None:
    """Set it in the config as well as in the component, so that the saved config.cfg is true."""
    tagger = find_tagger(nlp)
    nlp.get_pipe_config(tagger.name)["threshold"] = threshold
    tagger.cfg["threshold"] = tagger.cfg["configured"]["threshold"] = threshold
