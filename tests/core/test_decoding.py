from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, strategies

from spacy_gaosd.core.decoding import AGGREGATIONS, UnitScores, aggregate, decode, join_contractions
from spacy_gaosd.core.offsets import as_range_array
from spacy_gaosd.core.words import find_words

from ..support.helpers import characters, texts


def unit_scores(*units):
    return UnitScores(as_range_array(unit[:2] for unit in units), np.array([u[2] for u in units]))


@pytest.mark.parametrize(
    ("aggregation", "expected"),
    [("min", 0.2), ("max", 0.9), ("mean", 0.55), ("naive_bayes", 0.18 / (0.18 + 0.08))],
)
def test_word_aggregations(aggregation, expected):
    pieces = unit_scores((0, 1, 0.1), (2, 5, 0.9), (5, 7, 0.2))
    words = aggregate(pieces, find_words("a moron"), aggregation)
    assert words.units.tolist() == [[0, 1], [2, 7]]
    assert words.probabilities == pytest.approx([0.1, expected])


@pytest.mark.parametrize(
    ("text", "scores", "expected"),
    [
        ("I'll go", [0.2, 0.9, 0.6, 0.1], [0.6, 0.6, 0.6, 0.1]),
        ("an idiot’s", [0.1, 0.9, 0, 0], [0.1, 0.9, 0.9, 0.9]),
        ("an 'idiot' !", [0.1, 0, 0.9, 0, 0], [0.1, 0, 0.9, 0, 0]),
        ("", [], []),
    ],
)
def test_a_contractions_parts_share_the_higher_of_their_scores(text, scores, expected):
    words = UnitScores(find_words(text), np.array(scores, float))
    assert join_contractions(text, words).probabilities.tolist() == expected


def test_without_aggregation_part_of_a_word_can_be_marked():
    pieces = unit_scores((0, 1, 0.1), (2, 5, 0.9), (5, 7, 0.2))
    assert decode("a moron", aggregate(pieces, find_words("a moron"), "none"), 0.5).ranges == [
        (2, 5)
    ]


def test_naive_bayes_survives_a_very_long_word():
    pieces = unit_scores(*((index, index + 1, 0.6) for index in range(5000)))
    assert aggregate(pieces, find_words("a" * 5000), "naive_bayes").probabilities == [1]


def test_space_is_toxic_only_between_toxic_characters():
    text = "a dumb  fool, an oaf"
    scores = UnitScores(find_words(text), np.array([0.1, 0.6, 0.9, 0.1, 0.1, 0.5]))
    assert decode(text, scores, 0.5) == ([(2, 12), (17, 20)], [0.9, 0.5])


def test_a_piece_that_is_only_space_marks_nothing():
    assert decode("a b", unit_scores((0, 1, 0.0), (1, 2, 1.0), (2, 2, 1.0)), 0.5).ranges == []


@given(texts, strategies.randoms(use_true_random=False), strategies.sampled_from(AGGREGATIONS))
def test_decoding_words_matches_a_character_by_character_reference(text, random, aggregation):
    words = find_words(text)
    scores = UnitScores(words, np.array([random.choice([0.2, 0.8]) for _ in words]))
    toxic = characters(words[scores.probabilities > 0.5])
    visible = [index for index, letter in enumerate(text) if not letter.isspace()]
    for left, right in pairwise(visible):
        if left in toxic and right in toxic:
            toxic |= set(range(left, right))
    assert characters(decode(text, aggregate(scores, words, aggregation), 0.5).ranges) == toxic
