"""The corrections that a multilingual pipeline can apply to its model's output."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from thinc.api import Model

from ...backends.predictions import Prediction, list_words
from ...core.decoding import UnitScores, sigmoid
from ...core.languages import guess_language
from ...core.offsets import overlapping_range
from ...core.pieces import Pieces
from ...core.words import comparable
from .ngram_vote import NgramVote, to_line

_AS_IT_IS = (1.0, 0.0)
# Raters of other languages mark more of a toxic sentence than the English threshold would.
_MORE_ODDS = 2


@dataclass(frozen=True)
class LanguageLayer:
    """An n-gram model to blend in, and a calibration and a word list for each language."""

    vote: NgramVote | None = None
    # The weights of the encoder's logit and of the n-gram model's in the blend.
    shares: tuple[float, float] = (1.0, 0.0)
    # Each language's slope and shift.
    calibration: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # For each language that it learnt, the share of each word's uses that people marked.
    words: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model) -> "LanguageLayer":
        vote, *others = model.attrs.get("language_layer", [None])
        return cls(vote and NgramVote(*vote), *others)

    def applied_to(self, prediction: Prediction) -> Prediction:
        if self.vote is None or prediction.sentence_logits is None:
            return prediction
        logits = prediction.sentence_logits.copy()
        words, sentences = list_words(prediction.pieces)
        lines = list_lines(words, sentences, len(logits))
        blended = self.shares[0] * logits[:, 0] + self.shares[1] * self.vote(lines)
        slopes, shifts = np.array(list(map(self._calibrate, _list_texts(prediction.pieces)))).T
        has_words = [not line.isspace() for line in lines]
        logits[:, 0] = np.where(has_words, slopes * blended + shifts, logits[:, 0])
        scores = self._mark(prediction, words, sentences, sigmoid(logits[:, 0]))
        return prediction._replace(sentence_logits=logits, scores=scores)

    def _mark(
        self, prediction: Prediction, words: list[str], sentences: NDArray, toxicities: NDArray
    ) -> UnitScores:
        """Adjust the words' scores, in languages that have a word list.

        A listed word's score is averaged with its share in the list. Every word's odds then rise
        with its sentence's toxic score.
        """
        pieces, (units, probabilities) = prediction.pieces, prediction.scores
        assert pieces.sentences
        lists = [self.words.get(guess_language(text, 1), {}) for text in pieces.joined.texts]
        owners = pieces.sentences.owners[sentences].tolist()
        pairs = zip(owners, words, strict=True)
        shares = [lists[owner].get(comparable(word), np.nan) for owner, word in pairs]
        odds = 1 + _MORE_ODDS * toxicities[sentences] * [bool(lists[owner]) for owner in owners]

        places = overlapping_range(units, pieces.by_word.wholes.tolist())
        odds, mean = np.append(odds, 1)[places], np.append(shares, np.nan)[places]
        mean = np.where(np.isnan(mean), probabilities, (mean + probabilities) / 2)
        return UnitScores(units, odds * mean / (odds * mean + 1 - mean))

    def _calibrate(self, sentence: str) -> tuple[float, float]:
        """Return the slope and shift for the sentence's language.

        The comment's language is not used, so that no other sentence can lower this one's score.
        """
        return self.calibration.get(guess_language(sentence), _AS_IT_IS)


def list_lines(words: list[str], sentences: NDArray, count: int) -> list[str]:
    """Join the output of `list_words` into `count` lines, one a sentence, for `NgramVote`."""
    cuts = np.searchsorted(sentences, np.arange(count + 1))
    return [to_line(words[first:stop]) for first, stop in pairwise(cuts.tolist())]


def _list_texts(pieces: Pieces) -> list[str]:
    assert pieces.sentences
    text, ranges = pieces.joined.text, pieces.ranges
    return [
        text[ranges[first, 0] : ranges[stop - 1, 1]] if first < stop else ""
        for first, stop in pairwise(pieces.sentences.cuts.tolist())
    ]
