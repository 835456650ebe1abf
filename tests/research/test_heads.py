"""The mathematics of each head and encoder of the papers' other systems."""

from itertools import pairwise, product

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given, settings, strategies
from thinc.api import fix_random_seed

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.ragged import RaggedText, to_cuts
from spacy_gaosd.core.words import find_words
from spacy_gaosd.models.comment_head import CommentHead
from spacy_gaosd.models.heads.piece import PieceHead
from spacy_gaosd.models.heads.word_bio import OUTSIDE, bio_tags
from spacy_gaosd.registry import (
    build_attention_encoder,
    build_lstm_head,
    build_neighbour_head,
    build_transformer_encoder,
)
from spacy_gaosd.research.encoders.word_vectors import StaticVectors, words_as_pieces
from spacy_gaosd.research.heads.crf import CRFHead
from spacy_gaosd.research.heads.pointer import PointerHead, score_words

from ..support.helpers import post

batches = strategies.lists(strategies.integers(0, 4), min_size=1, max_size=4)


def as_words(*texts):
    joined = RaggedText.of(texts)
    return words_as_pieces(joined, find_words(joined.text))


def random_crf():
    fix_random_seed(0)
    head = CRFHead()
    torch.nn.init.normal_(head.transitions)
    return head


def every_path(head, emissions):
    """Each sequence of tags, with its probability."""
    paths = list(product(range(3), repeat=len(emissions)))
    scores = [
        sum(
            head.transitions[before, tag] + own[tag]
            for own, (before, tag) in zip(emissions, pairwise([OUTSIDE, *path]), strict=True)
        )
        for path in paths
    ]
    return dict(zip(paths, torch.stack(scores).softmax(0), strict=True))


@settings(max_examples=25)
@given(batches)
def test_the_crfs_marginals_are_those_of_brute_force(sizes):
    head, emissions = random_crf(), 2 * torch.randn(sum(sizes), 3)
    expected = []
    for own in filter(len, emissions.split(sizes)):
        paths = every_path(head, own).items()
        expected += [
            sum(chance.item() for path, chance in paths if path[word] != OUTSIDE)
            for word in range(len(own))
        ]
    found = head.probabilities(head.chain(emissions, to_cuts(sizes)))
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("marked", ["a b c d", "«a b» c «d»", "a «b» «c d»"])
def test_the_crfs_loss_and_its_gradient_are_those_of_brute_force(marked):
    text, gold, *_ = post(marked)
    head, emissions = random_crf(), torch.randn(10, 3, requires_grad=True)
    found = head.loss(head.chain(emissions, to_cuts([6, 4]))[6:], find_words(text), gold)
    expected = -every_path(head, emissions[6:])[tuple(bio_tags(find_words(text), gold))].log()
    own, wanted = (
        (loss, *torch.autograd.grad(loss, [emissions, head.transitions]))
        for loss in (found, expected)
    )
    torch.testing.assert_close(own, wanted)


@given(batches)
def test_a_pointed_word_scores_as_the_likeliest_span_over_it(sizes):
    fix_random_seed(0)
    edges, expected = 2 * torch.randn(sum(sizes), 2), []
    for own in edges.sigmoid().split(sizes):
        starts, ends = own.T.numpy()
        expected += [
            max(
                starts[first]
                * (1 - starts[first + 1 : last + 1]).prod()
                * (1 - ends[first:last]).prod()
                * ends[last]
                for first, last in product(range(word + 1), range(word, len(own)))
            )
            ** 0.5
            for word in range(len(own))
        ]
    assert score_words(edges, to_cuts(sizes)).exp().tolist() == pytest.approx(expected, abs=1e-6)


def test_the_pointers_learn_each_spans_first_and_last_word():
    text, gold, *_ = post("«a» «b c d» e «f g»")
    logits = torch.zeros(7, 3, requires_grad=True)
    PointerHead().loss(logits, find_words(text), gold).backward()
    starts, ends, _ = (own.nonzero()[:, 0].tolist() for own in (logits.grad < 0).T)
    assert (starts, ends) == ([0, 1, 5], [0, 3, 6])


@pytest.mark.parametrize(("bidirectional", "seen"), [(True, [1, 2, 3]), (False, [1, 2])])
def test_an_lstm_sees_its_own_text_and_only_in_its_directions(bidirectional, seen):
    head = build_lstm_head(PieceHead(), width=8, bidirectional=bidirectional, dropout=0)
    features = torch.randn(6, 4, requires_grad=True)
    head(features, as_words("a", "b c d", "", "e f"))[2].sum().backward()
    assert features.grad.any(1).nonzero()[:, 0].tolist() == seen


@pytest.fixture(scope="module")
def compass(tmp_path_factory):
    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("compass")
    for word, degrees in [("north", 0), ("NNE", 20), ("east", 90), ("south", 180)]:
        angle = np.radians(degrees)
        nlp.vocab.set_vector(word, (1 + degrees) * np.array([np.sin(angle), np.cos(angle)], "f"))
    nlp.to_disk(folder)
    return str(folder)


def test_static_vectors_are_found_in_either_case_and_neighbours_by_cosine(compass):
    vectors = StaticVectors(compass)
    vectors.load_pretrained()
    rows = vectors.find(as_words("NNE North nne east"))
    assert rows.tolist() == [1, 0, -1, 2]
    torch.testing.assert_close(vectors(rows[1:]), torch.tensor([[0.0, 1], [0, 0], [1, 0]]))
    assert vectors.nearest(rows[:2], 2).equal(vectors.table[torch.tensor([[0, 2], [1, 2]])])


def test_saners_gate_mixes_a_word_with_its_attended_neighbours(compass):
    head = build_neighbour_head(PieceHead(), compass, neighbours=2, width=4)
    head.vectors.load_pretrained()
    features = torch.randn(2, 6)
    known, unknown = head.rework(features, as_words("north up"))
    own, neighbours = head.own(features[0]), head.others(head.vectors.table[1:3])
    attended = (neighbours @ own / 2).softmax(0) @ neighbours
    gate = head.gate(torch.cat([own, attended])).sigmoid()
    torch.testing.assert_close(known, torch.cat([gate * own, (1 - gate) * attended]))
    assert not unknown[4:].any()


def test_a_pipeline_without_vectors_is_named(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    for name, message in [(tmp_path, "has no table of word vectors"), ("en_nil", "Cannot load")]:
        with pytest.raises(InputError, match=message):
            StaticVectors(str(name)).load_pretrained()


def test_the_tagging_classifier_is_skoltechs_formula():
    scorer = CommentHead("mean", 1)
    scorer.shifts.data = torch.tensor([0.4, 0.0, np.log(2) / 10]).float()
    logits = scorer(torch.tensor([0.5, 0.1, 0.0, 0.2]), to_cuts([3, 0, 1]), None)[:, 0]
    assert logits.tolist() == pytest.approx([1 + 32 * 0.26 / 3, 1, 1 + 32 * 0.04], abs=1e-5)


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_attention_features_are_what_each_piece_gets_from_its_own_text(models, name):
    encoder = build_attention_encoder(str(models / name))
    encoder.load_pretrained()
    pieces = encoder.split(RaggedText.of(["you fool", "the bus was late and the fool was on it"]))
    features, summaries = encoder.encode(pieces, is_train=False)
    ids = [*encoder.reader.before, *pieces.ids[: pieces.cuts[1]], *encoder.reader.after]
    alone = encoder.transformer(torch.tensor([ids]), output_attentions=True)
    received = torch.cat(alone.attentions, 1)[0].sum(1).T
    torch.testing.assert_close(features[: pieces.cuts[1]].expm1(), received[1:-1])
    torch.testing.assert_close(summaries[0], alone.last_hidden_state[0, 0])


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_a_question_is_read_before_the_text(models, name):
    encoder = build_transformer_encoder(str(models / name), mixed_precision=False, question="Who?")
    encoder.load_pretrained()
    pieces = encoder.split(RaggedText.of(["you fool"]))
    ids = encoder.tokenizer("Who?", " you fool")["input_ids"]
    alone = encoder.transformer.eval()(torch.tensor([ids])).last_hidden_state[0]
    features = encoder.encode(pieces, is_train=False).features
    torch.testing.assert_close(features, alone[-1 - len(pieces.ids) : -1])
