"""A pipeline whose sentence score is a smooth maximum, and how its scores get their meaning."""

import numpy as np
import pytest
import spacy
import srsly

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import KINDS, Post
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.pipeline.perspective_scale import LABEL_OF, read_scale, to_perspective
from spacy_gaosd.training.calibrating import calibrate_score, merge_heads
from spacy_gaosd.training.refitting_kinds import refit_kinds

from ..support.assets import write_csv
from ..support.helpers import gaosd, marked_words
from ..support.kinds import ABUSE, NGRAMS, SWEARING, posts_of_kinds, train_on_kinds

HEADS = ["forum/abuse"]
CLEAN = "The new bus is late."


def with_forum_label(post):
    return post._replace(cats=post.cats | {"forum/abuse": post.cats["insult"]})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    posts = [*map(with_forum_label, posts_of_kinds())]
    settings = {"comment_score": "smooth_max", "comment_labels": ["toxic", *KINDS, *HEADS]}
    train_on_kinds(NGRAMS, 0.02, posts=posts, **settings).to_disk(
        folder := tmp_path_factory.mktemp("max")
    )
    return folder


def test_it_scores_alike_with_torch_and_without(saved):
    nlp, texts = spacy.load(saved), [ABUSE, "", f"{CLEAN} {SWEARING}"]
    without = [doc.cats for doc in nlp.pipe(texts)]
    find_tagger(nlp).trainable_model()
    assert [doc.cats for doc in nlp.pipe(texts)] == [pytest.approx(v, abs=1e-4) for v in without]
    assert without[0]["toxic"] > 0.9 > 0.01 > without[1]["toxic"]


@pytest.mark.parametrize("threshold", [0.5, 1.0])
def test_each_flagged_sentence_has_a_span_at_any_threshold(saved, threshold):
    rules = {"flag_threshold": 0.0, "threshold": threshold}
    doc = spacy.load(saved, config={"components": {"toxic_spancat": rules}})(f"{CLEAN} {CLEAN}")
    starts = [start for start, _ in doc.spans["toxic"].attrs["offsets"]]
    assert min(starts) < len(CLEAN) < max(starts)


@pytest.mark.parametrize("score", [0.2, 0.01])
def test_a_rude_word_keeps_its_mark_in_a_sentence_with_no_flag(saved, score):
    predictor = find_tagger(spacy.load(saved)).predictor
    prediction = predictor.run_model([ABUSE])
    prediction.sentence_logits[:, 0] = np.log(score / (1 - score))
    [result] = predictor.results(prediction)
    assert (result.is_flagged, "idiot" not in result.masked) == (False, True)


def test_merging_drops_the_sources_heads_and_follows_their_labels(saved, tmp_path):
    nlp, dev = spacy.load(saved), {"forum": [*map(with_forum_label, posts_of_kinds())]}
    merge_heads(nlp, {"toxic": {"forum": HEADS}}, dev).to_disk(tmp_path)
    merged = spacy.load(tmp_path)
    assert [*merged(ABUSE).cats] == ["toxic", *KINDS]
    # The forum allows swearing.
    assert merged(SWEARING).cats["toxic"] < 0.5 < nlp(SWEARING).cats["toxic"]
    assert merged(ABUSE).cats["toxic"] > 0.5
    assert merged(SWEARING).cats["profanity"] == pytest.approx(
        nlp(SWEARING).cats["profanity"], 1e-3
    )
    assert marked_words(merged(ABUSE)) == marked_words(nlp(ABUSE)) != []


def test_a_transformers_heads_can_be_merged(models):
    posts = [*map(with_forum_label, posts_of_kinds())]
    encoder = {"@architectures": "spacy-gaosd.TransformerEncoder.v1", "name": str(models / "bert")}
    settings = {"comment_score": "smooth_max", "comment_labels": ["toxic", *KINDS, *HEADS]}
    nlp = train_on_kinds(encoder, 0.001, steps=2, posts=posts, **settings)
    merged = merge_heads(nlp, {"toxic": {"forum": HEADS}}, {"forum": posts})
    assert [*merged(ABUSE).cats] == ["toxic", *KINDS]
    assert merged(ABUSE).cats["insult"] == pytest.approx(nlp(ABUSE).cats["insult"], abs=0.01)


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_score_is_the_share_that_is_toxic_on_a_usual_site_whatever_the_sample(saved, repeats):
    nlp = spacy.load(saved)
    # One in ten is toxic: 70 of 100 that are abusive, and 30 of 900 that are not.
    toxic = 70 * [ABUSE] + 30 * [CLEAN]
    clean = 30 * [ABUSE] + 870 * [CLEAN]
    find_tagger(nlp).cfg["flag_threshold"] = 0.9
    insult = nlp(ABUSE).cats["insult"]
    posts = [Post(text, [], toxicity=1) for text in repeats * toxic]
    calibrate_score(nlp, posts + [Post(text, [], toxicity=0) for text in clean])
    scores = [doc.cats["toxic"] for doc in nlp.pipe([ABUSE, CLEAN])]
    assert np.allclose(scores, [0.7, 30 / 900], atol=0.02)
    assert find_tagger(nlp).cfg["flag_threshold"] == 0.5
    assert nlp(ABUSE).cats["insult"] == pytest.approx(insult)


@pytest.mark.parametrize(("labels", "cause"), [((0, 0), "needs comments"), ((0, 1), "no higher")])
def test_comments_that_cannot_calibrate_are_refused(saved, labels, cause):
    posts = [Post(text, [], toxicity=v) for text, v in zip([ABUSE, CLEAN], labels, strict=True)]
    with pytest.raises(InputError, match=cause):
        calibrate_score(spacy.load(saved), posts)


def labelled_by_a_forum():
    """On this forum, swearing is the insult, and "idiot" is not."""
    return [
        post._replace(cats={"forum/insult": post.cats["profanity"]}) for post in posts_of_kinds()
    ]


def test_a_refitted_kind_follows_peoples_labels_and_nothing_else_changes(saved, tmp_path):
    write_corpus(tmp_path / "dev.spacy", posts_of_kinds())
    write_corpus(tmp_path / "forum.spacy", posts := labelled_by_a_forum())
    srsly.write_yaml(tmp_path / "mix.yml", {"insult": {"forum": ["forum/insult"]}})
    options = ["--kinds", tmp_path / "forum.spacy", "--table", tmp_path / "mix.yml"]
    for name, own in {"old": [], "new": options}.items():
        assert gaosd("threshold", saved, tmp_path / "dev.spacy", tmp_path / name, *own) is None

    texts, labels = [one.text for one in posts], [one.cats["forum/insult"] > 0 for one in posts]
    old, new = ([*spacy.load(tmp_path / name).pipe(texts)] for name in ("old", "new"))
    were_over, are_over = ([doc.cats.pop("insult") > 0.5 for doc in own] for own in (old, new))
    assert are_over == labels != were_over
    assert [doc.cats for doc in new] == [pytest.approx(doc.cats) for doc in old]
    assert [*map(marked_words, new)] == [*map(marked_words, old)]


def test_a_refit_leaves_as_many_comments_over_a_half(saved):
    nlp = spacy.load(saved)
    # The forum finds twelve of these insulting, and the pipeline four.
    posts = [one._replace(cats={"own": 1 - one.cats["profanity"]}) for one in posts_of_kinds()]
    refit_kinds(nlp, {"insult": {"forum": ["own"]}}, posts)
    assert sum(nlp(one.text).cats["insult"] > 0.5 for one in posts) == 4


def test_no_source_has_fewer_comments_over_a_half_after_a_refit(saved):
    nlp, posts = spacy.load(saved), [*posts_of_kinds()]
    # Chat's raters find no insult, and the forum's find every comment one.
    chat = [one._replace(cats={"chat/rude": 0.0}) for one in posts if one.cats["insult"]]
    forum = [one._replace(cats={"forum/rude": 1.0}) for one in posts if not one.cats["insult"]]
    refit_kinds(nlp, {"insult": {"chat": ["chat/rude"], "forum": ["forum/rude"]}}, chat + forum)
    assert min(nlp(one.text).cats["insult"] for one in chat) >= 0.499


def test_a_refit_with_no_labels_is_refused(saved):
    with pytest.raises(InputError, match="No comment has a label"):
        refit_kinds(spacy.load(saved), {"insult": {"chat": ["chat/rude"]}}, labelled_by_a_forum())


def test_a_refit_of_a_model_in_torch_is_refused(saved):
    find_tagger(nlp := spacy.load(saved)).trainable_model()
    with pytest.raises(InputError, match="gaosd quantize"):
        refit_kinds(nlp, {"insult": {"forum": ["forum/insult"]}}, labelled_by_a_forum())


def test_a_pipeline_carries_its_own_scale_for_perspective(saved, tmp_path):
    assert to_perspective(read_scale(spacy.load(saved)), "toxic", 0.3) == pytest.approx(0.3)

    names = [name.replace("TOXICITY", "TOXICITY@6") for name in LABEL_OF]
    # Perspective finds the abuse only mildly toxic.
    scored = [(f"{ABUSE} {n}.", 0.35) for n in range(40)] + [
        (f"{CLEAN} {n}.", 0) for n in range(40)
    ]
    rows = [[text, *[score] * len(names)] for text, score in scored]
    write_csv(tmp_path / "scores.csv", [["comment_text", *names], *rows])
    write_corpus(tmp_path / "dev.spacy", posts_of_kinds())
    paths = [saved, tmp_path / "dev.spacy", tmp_path / "best"]
    assert gaosd("threshold", *paths, "--perspective", tmp_path / "scores.csv") is None

    nlp = spacy.load(tmp_path / "best")
    [point], [level] = read_scale(nlp)["toxic"]
    assert nlp(CLEAN).cats["toxic"] < point <= nlp(ABUSE).cats["toxic"]
    assert [to_perspective(read_scale(nlp), "toxic", point), level] == pytest.approx([0.3, 0.3])
    # Calibrating again changes the scores that the scale was fitted to.
    calibrate_score(nlp, [*posts_of_kinds()])
    assert read_scale(nlp) == {}
