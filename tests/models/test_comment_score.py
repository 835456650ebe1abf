import math

import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example

from spacy_gaosd.core.decoding import UnitScores, sharpen
from spacy_gaosd.core.posts import Mark, Post, labelled_comment
from spacy_gaosd.formats.corpus import to_doc
from spacy_gaosd.models.comment_head import CommentHead
from spacy_gaosd.models.optimizer import FusedAdamW

from ..support.helpers import HEADS, make_examples, make_pipeline, marked_words, post


def load(path, **settings):
    return spacy.load(path, config={"components": {"toxic_spancat": settings}})


def trained(models, gold, head="bio", steps=80):
    torch.manual_seed(0)
    nlp = make_pipeline(models / "bert", head)
    nlp.initialize()
    optimizer = FusedAdamW(0.005, total_steps=steps)
    for _ in range(steps):
        nlp.update(make_examples(nlp, gold), sgd=optimizer)
        optimizer.step_schedules()
    return nlp


def test_the_formula_takes_the_eight_highest_of_each_text():
    probabilities = torch.tensor([0.5, *[0.1] * 20, 0.9])
    logits = CommentHead("top", 1)(probabilities, np.array([0, 1, 1, 22]), None)[:, 0]
    expected = [-3 + 8 * 0.5**2.1, -3, -3 + 8 * (0.9**2.1 + 7 * 0.1**2.1)]
    assert logits.tolist() == pytest.approx(expected, abs=1e-5)


def test_an_insult_after_five_thousand_harmless_words_is_flagged(any_pipeline):
    harmless = "The bus was late. " * 1250
    clean, toxic, empty = any_pipeline.pipe([harmless, harmless + "You moron.", ""])
    assert max(clean.cats["toxic"], empty.cats["toxic"]) < 0.2
    short = any_pipeline("The bus was late. " * 10 + "You moron.")
    assert toxic.cats["toxic"] > max(0.5, short.cats["toxic"] - 0.1)
    assert [doc.spans["toxic"].attrs["flagged"] for doc in (clean, toxic)] == [False, True]


def test_the_flag_follows_its_own_threshold(saved_pipeline):
    doc = load(saved_pipeline, flag_threshold=1.0)("you idiot")
    assert (marked_words(doc), doc.spans["toxic"].attrs["flagged"]) == (["idiot"], False)


def test_phrases_move_the_score(saved_pipeline):
    nlp = load(saved_pipeline, allow=["idiot"], deny=["bus"])
    allowed, denied, other = nlp.pipe(["you idiot", "the bus", "you moron"])
    assert allowed.cats["toxic"] < 0.1
    assert denied.cats["toxic"] == 1 > other.cats["toxic"] > 0.8


@pytest.mark.parametrize("head", ["bio", "piece"])
def test_comment_labels_teach_a_word_that_no_span_has(models, head):
    openings = ["you", "what a", "the bus was", "such a"]
    gold = [post(f"{opening} «idiot»") for opening in openings]
    gold += [labelled_comment(f"{opening} fool", 1.0) for opening in openings]
    gold += [labelled_comment(f"{opening} friend", 0.0) for opening in openings]
    toxic, clean = trained(models, gold, head, steps=150).pipe(["what a fool", "what a friend"])
    assert toxic.cats["toxic"] > 0.9
    assert clean.cats["toxic"] < 0.1
    assert marked_words(toxic) == ["fool"]


def test_a_post_counts_as_much_as_its_weight(saved_pipeline):
    model = spacy.load(saved_pipeline).get_pipe("toxic_spancat").model
    tagged, gold = model.predict(["you idiot"]), labelled_comment("you idiot", 0.0)
    full, quarter = (model.get_loss(tagged, [gold._replace(weight=w)])[0] for w in (1, 0.25))
    assert quarter == pytest.approx(full / 4)
    assert full > 1


@pytest.mark.parametrize("head", HEADS)
def test_a_word_scores_as_the_share_of_raters_and_takes_their_type(models, head):
    fool, damn = Mark(4, 8, "insult"), Mark(13, 17, "profanity")
    ratings = ((fool, damn), (fool,), (fool,), ())
    nlp = trained(models, [Post("you fool and damn", [], ratings)], head, steps=150)
    nlp.get_pipe("toxic_spancat").cfg["threshold"] = 0.15
    doc = nlp("you fool and damn")
    assert doc.spans["toxic"].attrs["scores"] == pytest.approx([0.75, 0.25], abs=0.05)
    assert doc.spans["toxic"].attrs["types"] == ["insult", "profanity"]
    assert {span.label_ for span in doc.spans["toxic"]} == {"TOXIC"}


def test_without_typed_gold_every_span_is_other(saved_pipeline):
    doc = spacy.load(saved_pipeline)("you idiot, you moron")
    assert doc.spans["toxic"].attrs["types"] == ["other", "other"]


def test_a_toxic_comment_without_spans_does_not_teach_that_it_has_none(saved_pipeline):
    tagger = spacy.load(saved_pipeline).get_pipe("toxic_spancat")

    def loss(gold):
        doc = to_doc(gold)
        return tagger.update([Example(doc, doc)])["toxic_spancat"]

    assert loss(labelled_comment("you idiot", 1.0)) < 0.01 < 1 < loss(post("you idiot"))


def test_focus_lowers_a_word_beside_a_stronger_one_of_the_same_text():
    scores = UnitScores(np.zeros((4, 2), np.int64), np.array([0.8, 0.4, 0.4, 0.0]))
    sharpened = sharpen(scores, np.array([0, 0, 1, 2]), 1).probabilities
    assert sharpened == pytest.approx([0.8, 0.2, 0.4, 0])
    assert math.isfinite(sharpened.sum())
