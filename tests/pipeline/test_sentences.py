"""A model that reads each sentence by itself. These hold for any weights, so they are random."""

from functools import cache
from itertools import pairwise

import hypothesis
import numpy as np
import pytest
import spacy
import torch
from hypothesis import given, strategies
from thinc.api import fix_random_seed

from spacy_gaosd.core.posts import KINDS
from spacy_gaosd.core.sentences import find_clause, split_sentences
from spacy_gaosd.pipeline.loading import copy_pipeline, find_tagger
from spacy_gaosd.training.compression import add_screen, to_int8

from ..support.helpers import HEADS, post, texts
from ..support.kinds import NGRAMS
from ..support.tiny_models import demo_texts

LABELS = ["toxic", *KINDS]
SENTENCES = [text for text in demo_texts() if text.endswith(".")][:40]
SINGLE = [text for text in SENTENCES if len(split_sentences(text)) == 1]


def random_pipeline(encoder):
    nlp = spacy.blank("en")
    model = {"encoder": encoder, "head": {"@architectures": HEADS["piece"]}}
    model |= {"comment_score": "sentences", "comment_labels": LABELS}
    nlp.add_pipe("toxic_spancat", config={"model": model})
    fix_random_seed(0)
    nlp.initialize()
    find_tagger(nlp).model.learn_lexicon([post("an «idiot», an «ass»")] * 2)
    for weight in find_tagger(nlp).model.heads.parameters():
        weight.data.normal_(std=0.1)
    return nlp


@pytest.fixture(scope="module")
def in_torch(models):
    return random_pipeline({"name": str(models / "bert"), "mixed_precision": False})


@pytest.fixture(scope="module", params=["torch", "int8", "numpy"])
def tagger(request, in_torch):
    if request.param == "numpy":
        return find_tagger(copy_pipeline(random_pipeline(NGRAMS)))
    return find_tagger(to_int8(in_torch) if request.param == "int8" else in_torch)


def scores(tagger, batch):
    return np.array([list(result.scores.values()) for result in tagger.analyze(batch)])


def sentences_of(tagger, text):
    pieces = tagger.model.split([text])
    cuts = pieces.sentences.cuts
    return [
        text[pieces.ranges[first, 0] : pieces.ranges[stop - 1, 1]] for first, stop in pairwise(cuts)
    ]


@pytest.mark.parametrize(
    "parts",
    [
        ["Go away!", "Why?", "i won't.", "Fine"],
        ['He said "no."', "(So did I.)", "Good"],
        ["Mr. Li met J. Smith in the U.S. on 3.5 days."],
        ["well... maybe...", "Then again"],
    ],
)
def test_where_a_sentence_ends(tagger, parts):
    assert sentences_of(tagger, " ".join(parts)) == parts
    assert sentences_of(tagger, " \n".join(parts)) == parts


def test_a_text_with_no_stops_is_read_in_parts(tagger):
    sizes = np.diff(tagger.model.split(["the " * 1000]).sentences.cuts)
    assert sizes.sum() == 1000
    assert 48 < sizes.min() <= sizes.max() <= 96


@hypothesis.settings(max_examples=15)
@given(strategies.lists(strategies.sampled_from(SENTENCES), min_size=2, max_size=6))
def test_a_comment_scores_as_its_worst_part(tagger, parts):
    """So harmless text takes no flag away, and length gives none."""
    alone = np.concatenate([scores(tagger, [part]) for part in parts])
    assert np.ptp(alone[:, 0]) > 0 or len(set(parts)) == 1
    np.testing.assert_allclose(scores(tagger, [" ".join(parts)])[0], alone.max(0), atol=2e-3)


@pytest.mark.parametrize(
    "frame",
    [
        "@ann_b {}",
        "@Ann, {}",
        "<@1234> {}",
        "u/ann {}",
        "{} https://a.example/b?c=1",
        "{} www.a.org",
    ],
)
def test_a_mention_or_a_link_moves_no_score(tagger, frame):
    found = scores(tagger, [frame.format(text) for text in SENTENCES])
    np.testing.assert_allclose(found, scores(tagger, SENTENCES), atol=2e-3)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("you @idiot", "you @idiot"),
        ("you @ss", "you ass"),
        ("an&nbsp;1d&#105;ot&amp;#33;", "an idiot!"),
        ("R&D; a &lt; b &nosuch;", "R&D; a < b &nosuch;"),
        ("you🤡🤡 👍🏽", "you clown thumbsup"),
    ],
)
def test_what_the_encoder_reads(tagger, text, plain):
    assert tagger.model.read(text).text.split() == plain.split()


@hypothesis.settings(max_examples=60)
@given(strategies.lists(texts | strategies.sampled_from(["@a ", "&#105;", ". ", "\n"]), max_size=6))
def test_every_flag_has_a_span_inside_its_text(tagger, parts):
    predictor = tagger.predictor.with_settings(flag_threshold=0.001, threshold=1.0)
    for result in predictor.for_each(["".join(parts), *parts], predictor.results):
        assert bool(result.spans) == result.is_flagged
        for start, end in result.ranges:
            assert result.text[start:end] == result.text[start:end].strip() != ""


@pytest.mark.parametrize(
    ("word", "clause"),
    [("late", "if you are late"), ("sorry", "you will be sorry"), ("Well", None)],
)
def test_a_clause_is_blamed_unless_it_is_too_short(word, clause):
    text = "Well, if you are late, you will be sorry - or worse"
    start, end = find_clause(text, (0, len(text)), text.index(word))
    assert text[start:end].strip(", ") == (clause or text)


def test_an_allowed_phrase_is_not_read(tagger):
    nlp = spacy.blank("en")
    config = {"allow": ["green bus"]}
    listed = type(tagger)(
        nlp.vocab, tagger.model, "own", deny=[], scorer=None, **tagger.cfg["configured"] | config
    )
    found = scores(listed, ["the Green  bus was late"])
    np.testing.assert_allclose(found, scores(tagger, ["the was late"]), atol=2e-3)
    assert abs(found - scores(tagger, ["the Green  bus was late"])).max() > 2e-3


@hypothesis.settings(max_examples=30)
@given(strategies.lists(texts, min_size=1, max_size=4))
def test_numpy_scores_sentences_as_torch_does(batch):
    in_numpy, reference = twins()
    found, expected = in_numpy.infer(batch), reference.infer(batch)
    np.testing.assert_allclose(found.sentence_logits, expected.sentence_logits, atol=1e-4)


@cache
def twins():
    nlp = random_pipeline(NGRAMS)
    return find_tagger(copy_pipeline(nlp)).model, find_tagger(copy_pipeline(nlp)).trainable_model()


def test_a_screen_answers_for_the_sentences_that_it_clears_and_goes_in_training(in_torch):
    small, whole = copy_pipeline(random_pipeline(NGRAMS)), to_int8(in_torch)
    guessed, read = (scores(find_tagger(nlp), SINGLE) for nlp in (small, whole))
    add_screen(whole, small)

    def screened(below):
        config = whole.config.copy()
        config["components"]["toxic_spancat"]["model"]["clear_below"] = below
        return find_tagger(type(whole).from_config(config).from_bytes(whole.to_bytes()))

    rough = scores(screened(1.0), SINGLE)
    np.testing.assert_allclose(rough, guessed, atol=0.03)
    assert not any(one.spans for one in screened(1.0).analyze(SINGLE) if not one.is_flagged)
    np.testing.assert_allclose(scores(screened(0.0), SINGLE), read, atol=1e-5)

    below = float(np.median(rough.max(1)))
    tagger, is_cleared = screened(below), rough.max(1, keepdims=True) < below - 1e-6
    is_clear_cut = abs(rough.max(1) - below) > 1e-5
    found, expected = scores(tagger, SINGLE), np.where(is_cleared, rough, read)
    np.testing.assert_allclose(found[is_clear_cut], expected[is_clear_cut], atol=2e-3)
    joined = scores(tagger, ["", " ".join(SINGLE), "\u200b"])
    np.testing.assert_allclose(joined[1], found.max(0), atol=2e-3)
    assert "screen" not in tagger.trainable_model().attrs


def test_packed_sentences_are_encoded_as_they_are_alone(in_torch):
    model = find_tagger(copy_pipeline(in_torch)).model
    for layer in model.encoder.module.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0
    pieces = model.split([" ".join(SENTENCES[:9]), "", *SENTENCES[9:]]).for_encoder
    packed, alone = (model.encoder.encode(pieces, is_train=flag) for flag in (True, False))
    torch.testing.assert_close(packed.features, alone.features, atol=1e-4, rtol=0)
