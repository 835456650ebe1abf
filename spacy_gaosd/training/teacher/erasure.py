"""Finding the words that do a sentence's harm, by deleting words until the rest is harmless."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.arrays import Floats
from ...core.decoding import sigmoid
from ...core.posts import KINDS, SPAN_TYPES
from ...core.results import TOXIC
from ...core.words import split_words

LABELS = (TOXIC, *KINDS)
# The search goes on while what is left of a sentence scores at least this.
_STILL_TOXIC = 0.3
_MOST_ROUNDS = 5
# A word this likely to be marked is rude by itself. If none is, a whole clause is deleted.
_RUDE = 0.25
# People mark a group's name as well as a slur for it, though less surely.
_SLUR = 0.5
# From this score, a sentence is a threat, or an attack on a group.
_OF_THE_KIND = 0.3
# As the remaining text's score rises over this range, the next deletion's target goes from 0 to 1.
_WORD_FADES_IN, _CLAUSE_FADES_IN = (0.3, 0.6), (0.35, 0.7)
# In a sentence that scores below this, the targets of rude-looking words are scaled down.
_HARMLESS = 0.2
_SHARE_OF_THE_RUDEST = 0.5
_THREAT, _IDENTITY, _INSULT = map(LABELS.index, ["threat", "identity_attack", "insult"])
_BETWEEN_CLAUSES = {*',;:.!?()[]"“”—–…', "and", "but", "because", "so", "while", "although"}
_LONGEST_CLAUSE = 16
# What is left of "you are such a ..." does no harm, though a model may guess the missing word.
_FRAME = re.compile(
    r"""\W | i|s?he|it|we|u|you|they|this|that|these|those|what|such|an?|the|am|is|are|was|were
    | m|s|re|ur|your|my|his|her|their|all|just|very|really""",
    re.IGNORECASE | re.VERBOSE,
)
# A threat is often an insult too, and an insult often swears. Earlier kinds take priority.
_NARROWEST_FIRST = ("threat", "identity_attack", "sexual", "insult", "profanity")
_SHARE_OF_REST = 0.8
_LEAST_FALL, _NEAR_ZERO = 0.02, 1e-6


class Scored(NamedTuple):
    """The teacher's scores for a sentence, or for what is left of one."""

    logits: NDArray[np.floating]  # For each of LABELS.
    marks: Floats  # How likely people are to mark each word.
    # Detoxify's score. It still sees abuse in the frame of an insult, such as "you piece of".
    second_opinion: float = 0.0


Scorer = Callable[[list[str]], list[Scored]]


def find_harm(
    sentences: Sequence[str], first: Sequence[Scored], score: Scorer
) -> list[NDArray[np.float16]]:
    """Return each word's targets: the probability that it is marked, and its share of each type.

    `first` has the scores of the whole sentences.
    """
    searches = list(map(_Search, sentences, first))
    for _ in range(_MOST_ROUNDS):
        active = [search for search in searches if search.goes_on]
        rivals = [search.list_rival_clauses() for search in active]
        scored = iter(score([*chain(*rivals)]))
        for search, own in zip(active, rivals, strict=True):
            search.delete_worst([one.logits for one in islice(scored, len(own))])
        for search, rest in zip(active, score([one.rest for one in active]), strict=True):
            search.learn_from(rest)
    return [search.targets for search in searches]


class _Search:
    """The state of one sentence as its words are deleted, round by round."""

    def __init__(self, text: str, scored: Scored) -> None:
        self._text, self._scores, self._marks = text, sigmoid(scored.logits), scored.marks.copy()
        self.targets = np.zeros((len(self._marks), 1 + len(SPAN_TYPES)), np.float16)
        # People who have marked a strong word pass over a mild one beside it.
        rude = self._marks**2 / self._marks.max(initial=_NEAR_ZERO)
        self.targets[:, 0] = rude * min(1, self._scores[0] / _HARMLESS)
        self.targets[:, 1:] = _share_out(self._scores)
        self._is_left = np.ones(len(self._marks), bool)
        self._deleted = ~self._is_left
        self._harm = self._scores[0]
        self.goes_on = self._harm >= _STILL_TOXIC
        if self.goes_on:
            words, self._ranges = split_words(text)
            self._clauses = _number_clauses(words)
            self._has_meaning = np.array([not _FRAME.fullmatch(word) for word in words])

    @property
    def rest(self) -> str:
        return self._join(self._is_left)

    def list_rival_clauses(self) -> list[str]:
        """Return the clauses to score separately, if one of several has to be deleted."""
        clauses = self._list_clauses() if self._needs_clause else []
        return list(map(self._join, clauses)) if len(clauses) > 1 else []

    def delete_worst(self, clause_logits: Sequence[NDArray]) -> None:
        if self._needs_clause and (clauses := self._list_clauses()):
            label = _THREAT if self._scores[_THREAT] >= _OF_THE_KIND else 0
            self._deleted = clauses[np.argmax([one[label] for one in clause_logits] or [0])]
            need = np.interp(self._harm, _CLAUSE_FADES_IN, (0, 1)) * self._deleted
        else:
            shares = self._marks / self._marks.max(initial=_NEAR_ZERO)
            self._deleted = self._is_left & (shares >= _SHARE_OF_THE_RUDEST)
            need = np.interp(self._harm, _WORD_FADES_IN, (0, 1)) * self._deleted * shares
        self.targets[:, 0] = np.maximum(self.targets[:, 0], need)
        self._is_left &= ~self._deleted

    def learn_from(self, rest: Scored) -> None:
        """Take in the rest's scores, and type the deleted words by the kinds whose scores fell."""
        # If no kind's score fell, the deleted words get the kinds of the whole sentence.
        scores = sigmoid(rest.logits)
        self.targets[self._deleted, 1:] = _share_out(self._scores - _SHARE_OF_REST * scores)
        self._scores, self._marks[:] = np.minimum(scores, self._scores), 0
        self._marks[self._is_left] = rest.marks
        self._harm = max(self._scores[0], rest.second_opinion)
        self.goes_on = self._harm >= _STILL_TOXIC and bool(self._list_clauses())

    @property
    def _needs_clause(self) -> bool:
        scores = self._scores
        is_about_group = scores[_IDENTITY] >= max(_OF_THE_KIND, scores[_INSULT])
        is_rude = self._marks.max() >= (_SLUR if is_about_group else _RUDE)
        return scores[_THREAT] >= _OF_THE_KIND or not is_rude

    def _list_clauses(self) -> list[NDArray[np.bool_]]:
        numbers = self._clauses * self._is_left
        telling = np.unique(numbers[self._has_meaning])
        return [numbers == number for number in telling[telling > 0]]

    def _join(self, is_kept: NDArray[np.bool_]) -> str:
        parts, done = [], 0
        for start, end in self._ranges[is_kept].tolist():
            parts += [" " * (start > done), self._text[start:end]]
            done = end
        return "".join(parts).strip()


def _number_clauses(words: Sequence[str]) -> NDArray[np.int64]:
    """Return a positive id for each word's clause, splitting long ones. Separators get 0."""
    is_inside = np.array([word.lower() not in _BETWEEN_CLAUSES for word in words])
    numbers = np.cumsum(~is_inside) * len(words) + 1
    for number in np.unique(numbers[is_inside]):
        own = np.flatnonzero((numbers == number) & is_inside)
        numbers[own] += np.arange(len(own)) * -(-len(own) // _LONGEST_CLAUSE) // len(own)
    return numbers * is_inside


def _share_out(scores: NDArray) -> NDArray:
    """Turn a score for each of LABELS into a share for each of SPAN_TYPES."""
    shares, left = dict.fromkeys(SPAN_TYPES, 0.0), 1.0
    highest = max(*scores[1:], _LEAST_FALL)
    for kind in _NARROWEST_FIRST:
        shares[kind] = left * (max(0, scores[LABELS.index(kind)]) / highest) ** 2
        left -= shares[kind]
    return np.array([*(shares | {"other": left}).values()])
