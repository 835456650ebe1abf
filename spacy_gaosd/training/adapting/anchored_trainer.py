"""Fine-tuning that corrects a tagger's mistakes, and holds the rest of its scores in place."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.language import Language
from torch.nn import functional

from ...backends.base import Prediction
from ...core.decoding import Probabilities, sigmoid
from ...core.offsets import Range, overlapping_range
from ...core.posts import Post
from ...core.ragged import owners_of
from ...pipeline.loading import copy_pipeline, find_tagger
from ..settings import RunSettings
from ..splits import Splits
from ..trainer import TaggerTrainer

_SHORT_SPAN = 2  # In units.


class AnchoredTrainer(TaggerTrainer):
    """Each unit's target is its old score, moved only if that is on the wrong side of the label.

    Labels of 0 and 1 would raise all scores of a tagger that learnt from shares of raters, and its
    thresholds would then let spans and flags onto clean comments.
    """

    def __init__(self, settings: RunSettings, nlp: Language) -> None:
        self._original = find_tagger(copy_pipeline(nlp)).model
        super().__init__(settings, nlp)

    def initialize(self, splits: Splits) -> None:
        self.tagger.model.learn_lexicon(splits.originals)
        self.tagger.model.use_gpu()
        self._original.use_gpu()

    def record_data(self, counts: dict[str, int]) -> None:
        """The meta keeps the counts of the first training."""

    def _backpropagate(self, posts: Sequence[Post]) -> float:
        model, threshold = self.tagger.model, self.tagger.cfg["threshold"]
        pieces = model.split([post.text for post in posts])
        original = self._original.predict_pieces(pieces)
        units, before = original.scores
        gold = [
            (start + shift, end + shift)
            for post, shift in zip(posts, pieces.joined.starts.tolist(), strict=False)
            for start, end in post.ranges
        ]
        spans = overlapping_range(units, gold)
        corrected = np.where(
            spans >= 0,
            np.maximum(before, (1 + threshold) / 2),
            np.minimum(before, threshold / 4),
        )
        owners = pieces.joined.owners(units)
        is_labelled = np.array([post.has_span_labels for post in posts])[owners]
        tagged = model.tag(pieces, is_train=True)
        found = model.head.probabilities(tagged.logits.units)
        targets = torch.as_tensor(np.where(is_labelled, corrected, before)).to(found)
        # A marked sentence says little about each word in it. Most are harmless elsewhere.
        span_sizes = np.where(spans >= 0, np.bincount(spans + 1)[spans + 1], 1)
        weights = torch.as_tensor(np.minimum(1, _SHORT_SPAN / span_sizes) ** 2).to(found)
        loss = functional.binary_cross_entropy(found, targets, weights, reduction="sum")
        if tagged.sentence_logits is not None:
            by_sentence = torch.as_tensor(self._sentence_targets(original, posts, gold)).to(found)
            loss += functional.binary_cross_entropy_with_logits(
                tagged.sentence_logits, by_sentence, reduction="sum"
            )
        loss /= max(1, len(found))
        loss.backward()
        return loss.item()

    def _sentence_targets(
        self, original: Prediction, posts: Sequence[Post], gold: Sequence[Range]
    ) -> Probabilities:
        """A sentence with a gold span is to be flagged, and a post with none is not."""
        pieces, flag = original.pieces, self.tagger.cfg["flag_threshold"]
        assert pieces.sentences and original.sentence_logits is not None
        targets = sigmoid(original.sentence_logits)
        marked = owners_of(pieces.sentences.cuts)[overlapping_range(pieces.ranges, gold) >= 0]
        targets[marked, 0] = targets[marked, 0].clip(min=(1 + flag) / 2)
        is_clean = np.array([post.has_span_labels and not post.ranges for post in posts])
        clean = is_clean[pieces.sentences.owners]
        targets[clean] = targets[clean].clip(max=flag / 2)
        return targets
