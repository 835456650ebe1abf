"""Choosing which words to mark in a flagged sentence, when none scores high enough by itself."""

import numpy as np

from ...backends.base import BaseTagger
from ...core.decoding import UnitScores
from ...core.languages import ENGLISH, guess_language
from ...core.offsets import Range, as_range_array, overlap_bounds
from ...core.pieces import Pieces
from ...core.ragged import RaggedText
from ...core.sentences import find_clause
from ...core.words import comparable, has_unspaced_script
from ..prediction import Verdict

# A word that scores less explains the flag no better than the words around it.
_LEAST_TO_BLAME = 0.1
# Every kind except insult. Beside a plain insult, a mild word can stay unmarked.
_COARSE_KINDS = ["profanity", "identity_attack", "sexual", "threat"]
_MORE_IF_COARSE, _MOST_RAISED = 8, 0.5


def with_blame(
    pieces: Pieces, focused: UnitScores, words: UnitScores, verdict: Verdict, threshold: float
) -> UnitScores:
    """Make sure that each flagged sentence has a marked word, with the sentence's score."""
    probabilities, cuts = focused.probabilities.copy(), pieces.for_encoder.cuts
    for own in np.flatnonzero(verdict.sentence_flags):
        sentence = int(pieces.ranges[cuts[own], 0]), int(pieces.ranges[cuts[own + 1] - 1, 1])
        blamed = probabilities[_blame_words(pieces.joined.text, words, sentence)]
        if blamed.max(initial=0) < threshold:
            blamed[:] = max(verdict.sentence_scores[own], threshold)
    return focused._replace(probabilities=probabilities)


def with_rude_words(
    joined: RaggedText,
    focused: UnitScores,
    words: UnitScores,
    verdict: Verdict,
    model: BaseTagger,
) -> UnitScores:
    """Raise the scores of known rude words in flagged comments, most of all in coarse ones.

    Raters mark a comment's worst word and pass over the rest, and so does the model. A mask must
    hide them all.
    """
    lexicon, probabilities = model.attrs["lexicon"], focused.probabilities.copy()
    is_flagged = verdict.is_flagged
    if lexicon.has_accents:
        # Other languages' raters marked whole phrases, so most of their words count as rude.
        pairs = zip(joined.texts, is_flagged, strict=True)
        is_flagged = np.array([flag and guess_language(one, 1) == ENGLISH for one, flag in pairs])
    is_coarse = np.isin(model.settings.comment_labels, _COARSE_KINDS)
    factors = is_flagged * (
        1 + _MORE_IF_COARSE * verdict.comments.max(1, initial=0, where=is_coarse)
    )
    raised = (factors[joined.owners(words.units)] * words.probabilities).clip(max=_MOST_RAISED)
    for index in np.flatnonzero(raised > probabilities.clip(min=_LEAST_TO_BLAME)):
        word = model.read(joined.text[slice(*words.units[index].tolist())]).text
        if lexicon.has_rude(comparable(word).split()):
            probabilities[index] = raised[index]
    return focused._replace(probabilities=probabilities)


def _blame_words(text: str, words: UnitScores, sentence: Range) -> slice:
    """Return the sentence's top-scoring word or, if that scores low, the words of its clause."""
    inside = _words_in(words, sentence)
    if inside.start == inside.stop:
        return inside
    top = inside.start + int(np.argmax(words.probabilities[inside]))
    # Without spaces, a clause can be most of a comment.
    is_unspaced = has_unspaced_script(text[slice(*words.units[top].tolist())])
    if words.probabilities[top] >= _LEAST_TO_BLAME or is_unspaced:
        return slice(top, top + 1)
    clause = _words_in(words, find_clause(text, sentence, int(words.units[top, 0])))
    starts_of_words = [
        index
        for index, (start, end) in enumerate(words.units[clause].tolist(), clause.start)
        if not _is_punctuation(text[start:end])
    ]
    return slice(starts_of_words[0], starts_of_words[-1] + 1) if starts_of_words else clause


def _words_in(words: UnitScores, bounds: Range) -> slice:
    first, stop = overlap_bounds(as_range_array([bounds]), words.units)
    return slice(int(first[0]), int(stop[0]))


def _is_punctuation(word: str) -> bool:
    return word.isascii() and not any(map(str.isalnum, word))
