"""A finished pipeline's scores, as a run's result holds them."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.training import Example

from ..data.corpus import to_doc
from ..metrics import score_post
from ..posts import Post
from ..scorers import score_toxic_spans
from ..span_groups import SPANS_KEY, read_ranges
from .records import Record, pack_f1s


def score_splits(
    nlp: Language, dev: Sequence[Post], test: Sequence[Post], key: str = SPANS_KEY
) -> Record:
    scores, f1s = score_pipeline(nlp, test, key)
    dev_scores = score_pipeline(nlp, dev, key)[0]
    return {"scores": scores, "dev_scores": dev_scores, "f1_by_post": pack_f1s(f1s)}


def score_pipeline(
    nlp: Language, posts: Sequence[Post], key: str = SPANS_KEY
) -> tuple[dict[str, float], list[float]]:
    """The scores that `spacy evaluate` gives, and each post's character F1, from one pass."""
    docs = nlp.pipe(post.text for post in posts)
    examples = [Example(doc, to_doc(post, key)) for doc, post in zip(docs, posts, strict=True)]
    scores = score_toxic_spans(examples, spans_key=key)
    return {name: value for name, value in scores.items() if "per_type" not in name}, [
        score_post(read_ranges(example.predicted, key), post.ranges).f1
        for example, post in zip(examples, posts, strict=True)
    ]
