import pytest
from hypothesis import given, strategies
from spacy.training import Example

from spacy_gaosd.core.metrics import score_post, score_posts
from spacy_gaosd.core.offsets import ranges_from_offsets
from spacy_gaosd.formats.corpus import to_doc
from spacy_gaosd.pipeline.scorer import score_toxic_spans

from ..support.helpers import post

offset_sets = strategies.sets(strategies.integers(0, 20))


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ([], [], (1, 1, 1)),
        ([(0, 3)], [], (0, 0, 0)),
        ([], [(0, 3)], (0, 0, 0)),
        ([(0, 3)], [(3, 6)], (0, 0, 0)),
        ([(0, 2)], [(0, 8)], (1, 1 / 4, 2 / 5)),
        ([(0, 2), (4, 6)], [(0, 2), (6, 7)], (1 / 2, 2 / 3, 4 / 7)),
        ([(0, 4), (2, 6)], [(0, 6)], (1, 1, 1)),
    ],
)
def test_worked_examples(predicted, gold, expected):
    assert score_post(predicted, gold) == pytest.approx(expected)


def test_the_score_is_the_mean_over_posts_not_characters():
    assert score_posts([[(0, 100)], [], []], [[(0, 100)], [(0, 1)], []]).f1 == pytest.approx(2 / 3)


@given(offset_sets, offset_sets)
def test_f1_matches_the_formula_on_sets(predicted, gold):
    expected = 2 * len(predicted & gold) / (len(predicted) + len(gold)) if predicted | gold else 1
    found = score_post(ranges_from_offsets(predicted), ranges_from_offsets(gold))
    assert found.f1 == pytest.approx(expected)


def test_scorer_uses_raw_offsets_for_characters_and_tokens_for_exact_match():
    example = Example(to_doc(post("so  «dumb» today")), to_doc(post("so « dum»b today")))
    scores = score_toxic_spans([example], spans_key="toxic")
    assert scores["spans_toxic_char_f"] == 3 / 4
    assert scores["spans_toxic_f"] == pytest.approx(1)


def test_scorer_gives_no_score_without_gold():
    example = Example(to_doc(post("«fool»")), to_doc(post("«fool»"), "sc"))
    assert set(score_toxic_spans([example], spans_key="toxic").values()) == {None}
