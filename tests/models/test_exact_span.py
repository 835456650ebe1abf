"""The exact-span head and the expected-F1 decoder, each against a slow reference."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from thinc.api import fix_random_seed
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_gaosd.core.decoding import UnitScores, decode, expected_f1s, mark_by_expected_f1
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.metrics import score_post
from spacy_gaosd.core.posts import Mark
from spacy_gaosd.core.words import find_words
from spacy_gaosd.models.heads.exact_span import NO_START, TOO_LONG, ExactSpanHead, span_classes
from spacy_gaosd.models.optimizer import FusedAdamW

from ..support.helpers import make_examples, make_pipeline, marked_words, post

units = strategies.lists(
    strategies.tuples(strategies.floats(0, 1), strategies.integers(1, 9)), max_size=5
)


@given(units)
def test_expected_f1_is_the_mean_of_the_official_metric_over_every_gold(drawn):
    chances, lengths = (np.array([one[side] for one in drawn]) for side in (0, 1))
    ranges = [(10 * index, 10 * index + size) for index, size in enumerate(lengths)]
    expected = np.zeros(len(ranges) + 1)
    for gold in product([False, True], repeat=len(ranges)):
        chosen = [one for one, is_gold in zip(ranges, gold, strict=True) if is_gold]
        f1s = [score_post(ranges[:count], chosen).f1 for count in range(len(ranges) + 1)]
        expected += np.where(gold, chances, 1 - chances).prod() * np.array(f1s)
    np.testing.assert_allclose(expected_f1s(chances, lengths), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("scores", "marked"),
    [
        ([], []),
        ([0.01, 0.4, 0.01], []),
        ([0.01, 0.6, 0.01], [1]),
        # None is likely alone, but it is unlikely that none is gold.
        ([0.45, 0.45, 0.45], [0, 1, 2]),
        ([0.95, 0.45, 0.1], [0]),
        ([1.0, 0.0, 1.0], [0, 2]),
        ([0.9] * 20 + [0.1], list(range(20))),
    ],
)
def test_what_the_decoder_marks(scores, marked):
    found = mark_by_expected_f1(np.array(scores), np.full(len(scores), 5), 0.5)
    assert found.nonzero()[0].tolist() == marked


def test_each_text_of_a_batch_is_decoded_alone():
    text = "aa bb\n\ncc dd ee\n"
    scores = UnitScores(find_words(text), np.array([0.95, 0.45, 0.45, 0.45, 0.45]))
    assert decode(text, scores, 0.5, decoder="expected_f1", breaks=[0, 6, 7, 16]).ranges == [
        (0, 2),
        (7, 15),
    ]


def test_an_unknown_decoder_is_refused(models):
    with pytest.raises(InputError, match="decoder must be one of threshold, expected_f1"):
        make_pipeline(models / "bert", decoder="viterbi")


def test_a_words_class_is_the_length_of_the_span_that_starts_there():
    text, ranges, *_ = post("«a» b «c d» «e» «f g h»")
    classes = span_classes(find_words(text), ranges, max_words=2)
    assert classes.tolist() == [2, NO_START, 3, NO_START, 2, TOO_LONG, NO_START, NO_START]


def test_a_word_scores_as_the_likeliest_span_over_it(models):
    fix_random_seed(0)
    nlp = make_pipeline(models / "bert", "exact")
    nlp.initialize()
    model = nlp.get_pipe("toxic_spancat").model
    assert isinstance(model.head, ExactSpanHead)
    torch.nn.init.normal_(model.head.starts.weight, std=0.5)
    sizes = [6, 1, 0, 3]
    tagged = model.predict(
        [" ".join(["the", "bus", "was", "late", "you", "fool"][:size]) for size in sizes]
    )
    expected = []
    for size, spans in zip(sizes, tagged.logits.units.softmax(-1).split(sizes), strict=True):
        for start, width in product(range(size), range(1, 5)):
            assert (spans[start, 1 + width] == 0) == (start + width > size)
        expected += [
            max(
                spans[start, 1 + width].item()
                for start in range(word + 1)
                for width in range(1, 5)
                if word < start + width
            )
            for word in range(size)
        ]
    assert model.predict_pieces(tagged.pieces).scores.probabilities == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize(("head", "marked"), [("bio", ["idiot"]), ("exact", [])])
def test_it_learns_that_raters_who_draw_different_edges_do_not_agree(models, head, marked):
    def rated(text, *spans):
        marks = [Mark(text.index(one), text.index(one) + len(one), "") for one in spans]
        return post(text)._replace(ratings=tuple((mark,) for mark in marks))

    gold = [
        rated("you old idiot there", "idiot", "old idiot", "idiot there"),
        rated("a big fool now", "big fool", "big fool", "big fool"),
    ]
    fix_random_seed(0)
    nlp = make_pipeline(models / "bert", head, encoder_settings={"freeze_embeddings": False})
    optimizer = nlp.initialize(sgd=FusedAdamW(0.003))
    for _ in range(100):
        nlp.update(make_examples(nlp, gold), sgd=optimizer)
    assert [marked_words(nlp(one.text)) for one in gold] == [marked, ["big fool"]]


@pytest.mark.parametrize("encoder", ["bert", "roberta", "modernbert"])
def test_frozen_layers_stay_as_they_were(models, encoder, tmp_path):
    AutoTokenizer.from_pretrained(models / encoder).save_pretrained(tmp_path)
    two_layers = {"layer_types": ["full_attention"] * 2} if encoder == "modernbert" else {}
    config = AutoConfig.from_pretrained(models / encoder, num_hidden_layers=2, **two_layers)
    AutoModel.from_config(config).save_pretrained(tmp_path)

    def train(count):
        nlp = make_pipeline(tmp_path, encoder_settings={"frozen_layers": count})
        optimizer = nlp.initialize(sgd=FusedAdamW(0.01))
        module = nlp.get_pipe("toxic_spancat").model.encoder.module
        before = {name: weight.clone() for name, weight in module.named_parameters()}
        nlp.update(make_examples(nlp, [post("a «fool»")]), sgd=optimizer)
        return [
            name for name, weight in module.named_parameters() if not weight.equal(before[name])
        ]

    changed = train(1)
    assert [name for name in changed if ".1." in name]
    assert not [name for name in changed if ".0." in name or "embeddings" in name]
    with pytest.raises(InputError, match="frozen_layers must be between 0 and 1, not 2"):
        train(2)
