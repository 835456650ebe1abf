"""Fitting a site layer: what a site's decisions add to a pipeline's toxic logits and spans."""

import string
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.lang.en.stop_words import STOP_WORDS

from ...backends.site_layer import SiteLayer, likeness, suspicion
from ...core.decoding import Probabilities, sigmoid, to_logit
from ...core.disguises.lexicon import Lexicon
from ...core.ragged import Cuts, to_cuts
from ...pipeline.kinds import without_kinds
from ...pipeline.prediction import Predictor
from .lessons import Lesson, pack
from .regression import Fit, Regression

# The spread of each prior, in logits. They were chosen on sites made from corpus/sites/dev.
_RAISING, _LIKENESS, _WORDS, _OWN_TERMS = 1.5, 1.8, 0.12, 1.5
# Shifts by score can reorder comments and take flags away. So they are only for a site that keeps
# most of what is flagged, and only if they cut the loss by more than chance would.
_LEAST_GAIN, _LEAST_SHARE_GAINED = 12.0, 0.1
_FEWEST_USES = 2
_MOST_CENTRES = 200
# A term of this weight has a probability of a half, so that a site's own slang is marked.
_WEIGHT_OF_A_RUDE_TERM = 3.5
_LEAST_FLOOR, _LEAST_TO_BE_TAUGHT = 0.08, 0.35
# Floors are moved so that this one meets the span threshold, which differs between pipelines.
_FLOOR_THAT_MARKS = 0.25
# The pipeline's votes for marking a word, against the moderators who unmarked it.
_VOTES_FOR_A_MARK = 3


def fit_layer(lessons: Sequence[Lesson], predictor: Predictor) -> SiteLayer:
    """Fit a new site layer. The lessons' order and the predictor's own layer have no effect."""
    lessons = sorted(lessons, key=lambda one: one.text_hash)
    uses = _count_uses(lessons)
    added = {term for one in lessons for term in one.added}
    # A word that is in only one comment is dropped, unless a moderator marked it.
    known = added | {v for v, count in uses.items() if count >= _FEWEST_USES and _has_meaning(v)}
    known |= {term for one in lessons for term in one.cleared}

    taught = _find_taught(lessons, uses, predictor.model.attrs["lexicon"])
    labelled = [one for one in lessons if one.is_toxic is not None or taught.keys() & one.added]
    # Without both labels, nothing shows where the line is. Only the marked terms can be learnt.
    has_both = {True, False} <= {one.is_toxic for one in lessons}
    # A word that is used only in threats that the site keeps is its own, as in a game's boasts.
    in_kept = _count_uses([one for one in lessons if one.kept_pairs])
    own = {*taught, *(v for v, count in in_kept.items() if count == uses[v])}
    spreads = {v: _OWN_TERMS if v in own else _WORDS for v in sorted(known if has_both else taught)}
    layer = SiteLayer()
    if labelled and predictor.model.settings.reads_sentences:
        layer = _fit_shifts(labelled, spreads, predictor, moves_line=has_both)
    return replace(
        layer,
        marks=_fit_marks(lessons, taught, layer.terms, predictor.settings["threshold"]),
        kept_pairs=sorted({pair for one in lessons for pair in one.kept_pairs}),
        lessons=pack(lessons, known),
    )


def _count_uses(lessons: Sequence[Lesson]) -> Counter[str]:
    return Counter(term for one in lessons for term in set(chain(*one.terms)))


def _has_meaning(term: str) -> bool:
    """Reject stop words and punctuation, whose weights would move unrelated comments."""
    return term not in STOP_WORDS and bool(term.strip(string.punctuation + "’…"))


def _fit_shifts(
    lessons: Sequence[Lesson], spreads: Mapping[str, float], predictor: Predictor, moves_line: bool
) -> SiteLayer:
    """Fit the shifts of the toxic logit: for all sentences, by their scores, and by term."""
    cuts = to_cuts([len(one.logits) for one in lessons])
    scores = sigmoid(np.concatenate([one.logits for one in lessons]))
    settings, labels = predictor.settings, predictor.model.settings.comment_labels
    judged = without_kinds(scores, labels, [*settings["ignore"], *settings["kind_thresholds"]])
    before = to_logit(judged) - to_logit(settings["flag_threshold"])
    is_toxic = np.array([one.is_toxic is not False for one in lessons])
    regression = Regression(
        before, cuts, is_toxic, _find_terms(lessons, [*spreads]), [*spreads.values()]
    )
    reach = moves_line * suspicion(scores)[:, None]
    rise = _RAISING * reach

    def to_layer(fit: Fit) -> SiteLayer:
        terms = dict(zip(spreads, fit.terms.tolist(), strict=True))
        return SiteLayer(_RAISING * fit.inputs[0].item(), terms=terms)

    plain, is_flagged = regression.fit(rise), np.maximum.reduceat(before, cuts[:-1]) > 0
    if 2 * is_toxic[is_flagged].sum() >= is_flagged.sum():
        return to_layer(plain)

    centres = _choose_centres(scores, before, cuts, is_toxic)
    # In these coordinates, independent priors make a Gaussian process over the scores.
    sizes, directions = np.linalg.eigh(likeness(centres, centres))
    basis = _LIKENESS * directions[:, sizes > 1e-3] / np.sqrt(sizes[sizes > 1e-3])
    full = regression.fit(np.hstack([rise, reach * likeness(scores, centres) @ basis]))
    if plain.loss - full.loss <= _LEAST_GAIN + _LEAST_SHARE_GAINED * plain.loss:
        return to_layer(plain)
    shifts = basis @ full.inputs[1:]
    return replace(to_layer(full), centres=centres.tolist(), shifts=shifts.tolist())


def _choose_centres(
    scores: Probabilities, logits: NDArray, cuts: Cuts, is_toxic: NDArray[np.bool_]
) -> Probabilities:
    """Return the scores of the worst sentence of each comment that the flag gets most wrong."""
    worst = np.array([first + logits[first:stop].argmax() for first, stop in pairwise(cuts)])
    margins = np.where(is_toxic, logits[worst], -logits[worst])
    return scores[worst[np.argsort(margins, kind="stable")[:_MOST_CENTRES]]]


def _find_terms(lessons: Sequence[Lesson], terms: Sequence[str]) -> NDArray[np.int64]:
    """Return the row and column indices of a sparse matrix of sentences by terms."""
    columns = {term: column for column, term in enumerate(terms)}
    sentences = enumerate(own for one in lessons for own in one.terms)
    cells = [(row, columns[term]) for row, own in sentences for term in own if term in columns]
    return np.array(cells, np.int64).reshape(-1, 2).T


def _find_taught(
    lessons: Sequence[Lesson], uses: Counter[str], lexicon: Lexicon
) -> dict[str, float]:
    """Return the terms that moderators added often enough, with their shares of the votes.

    Each mark is a vote for a term. The pipeline votes against, with more votes the more often it
    has seen the word. So one mark can teach new slang, but a few marks on a group's name do not get
    it marked everywhere.
    """
    marked, shares = Counter(term for one in lessons for term in one.marked), {}
    for term in {term for one in lessons for term in one.added}:
        rarest = min(map(lexicon.count, filter(str.isalnum, term.split())), default=0)
        votes = 1 + rarest**0.5 / 2
        shares[term] = marked[term] / (max(uses[term], marked[term]) + votes)
    return {term: share for term, share in shares.items() if share >= _LEAST_TO_BE_TAUGHT}


def _fit_marks(
    lessons: Sequence[Lesson],
    taught: Mapping[str, float],
    weights: Mapping[str, float],
    threshold: float,
) -> dict[str, tuple[float, float]]:
    """Return a factor and a floor for the probability of each term whose marking changes."""
    marked = Counter(term for one in lessons for term in one.marked)
    cleared = Counter(term for one in lessons for term in one.cleared)
    floors = {
        v: float(sigmoid(np.array(own - _WEIGHT_OF_A_RUDE_TERM))) for v, own in weights.items()
    }
    floors |= taught
    shift = to_logit(threshold) - to_logit(_FLOOR_THAT_MARKS)
    return {
        term: (
            1 - cleared[term] / (marked[term] + cleared[term] + _VOTES_FOR_A_MARK),
            float(sigmoid(to_logit(floors[term]) + shift)) if term in floors else 0.0,
        )
        for term in sorted({*floors, *cleared})
        if cleared[term] or floors[term] >= _LEAST_FLOOR
    }
