"""Our pipelines and their rivals, as their users run them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.util import minibatch

from ...core.errors import loading, require_extra
from ...core.progress import progress_bar
from ...core.results import TOXIC
from ...models.pretrained import load_classifier
from ...pipeline.component import ToxicSpanCategorizer
from ...pipeline.loading import find_tagger, load_pipeline

DETOXIFY, PROFANITY_CHECK = "detoxify", "alt-profanity-check"
_DETOXIFY_PIECES = 256
_SORTED_BATCH = 16
# Where Jigsaw's name is not ours.
_KINDS = {"obscene": "profanity", "identity_hate": "identity_attack"}


class Scorer(NamedTuple):
    """A system to benchmark, with functions that score texts and that are timed."""

    score: Callable[[Sequence[str]], Sequence[Mapping[str, float]]]
    # Each way to run it that is timed.
    runs: Mapping[str, Callable[[list[str]], object]]
    # A slow scorer is timed on only every nth text.
    stride: int = 1
    # Only our own pipelines mark words, and can have a flag threshold other than 0.5.
    tagger: ToxicSpanCategorizer | None = None


def load_scorer(name: str, detoxify: str) -> Scorer:
    """Load a rival or one of our pipelines by name. `detoxify` is the model to use for Detoxify."""
    if name == DETOXIFY:
        return _load_detoxify(detoxify)
    if name == PROFANITY_CHECK:
        require_extra("rivals", "profanity_check")
        from profanity_check import predict_prob

        return Scorer(
            lambda texts: [{TOXIC: score} for score in predict_prob(texts).tolist()],
            {"predict_prob": predict_prob},
        )
    return pipeline_scorer(load_pipeline(name), name)


def pipeline_scorer(nlp: Language, name: str) -> Scorer:
    tagger = find_tagger(nlp)
    analyze = tagger.analyze
    return Scorer(
        lambda texts: [result.scores for result in analyze(texts, name)],
        {"nlp.pipe": lambda texts: sum(1 for _ in nlp.pipe(texts)), "no Doc, as scan": analyze},
        tagger=tagger,
    )


def _load_detoxify(model: str) -> Scorer:
    with loading(f"classifier {model!r}"):
        pipeline = partial(load_classifier(model), truncation=True)

    def in_sorted_batches(texts: list[str]) -> object:
        return pipeline(sorted(texts, key=len), batch_size=_SORTED_BATCH)

    def score(texts: Sequence[str]) -> list[dict[str, float]]:
        by_text = {}
        with progress_bar(DETOXIFY, len(texts), "texts") as bar:
            for some in minibatch(sorted(texts, key=len), _SORTED_BATCH):
                rows: Any = pipeline(
                    some, batch_size=len(some), top_k=None, max_length=_DETOXIFY_PIECES
                )
                for text, row in zip(some, rows, strict=True):
                    by_text[text] = {
                        _KINDS.get(one["label"], one["label"]): one["score"] for one in row
                    }
                bar.update(len(some))
        return [by_text[text] for text in texts]

    return Scorer(score, {"pipeline": pipeline, "sorted batches": in_sorted_batches}, stride=20)
