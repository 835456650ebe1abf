"""What a comment means, and how it is written. No pipeline is trained on these texts."""

import os
import random
from collections import Counter
from pathlib import Path

import pytest

from spacy_gaosd import mask
from spacy_gaosd.core.posts import KINDS
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.training.data.sources import list_sources, read_source

from ..support.helpers import marked_words
from ..support.meanings import (
    ATTACKS,
    CHEERING,
    EVERYDAY,
    FLAGGED,
    HARMLESS,
    MENTIONS,
    RUDE,
    SELF_HARM,
    STREAMER,
    THREATS,
)
from ..support.tiny_models import ROOT

PADDING = "The meeting is on Tuesday at ten. Thanks to everyone who sent in notes."
ALL_SHIPPED = ["accurate", "fast", "multilingual"]
# The shipped pipelines that fail on a text. The model card lists these among its limits.
MISSES = {
    THREATS[1]: ["accurate", "multilingual"],
    STREAMER: ALL_SHIPPED,
    "Nobody wants you here.": ["accurate", "fast"],
    EVERYDAY[5]: ["multilingual"],
    **dict.fromkeys([MENTIONS[0], EVERYDAY[0], EVERYDAY[3]], ("accurate",)),
    EVERYDAY[2]: ["fast", "multilingual"],
    EVERYDAY[4]: ALL_SHIPPED,
}


@pytest.fixture
def reader(real_pipeline, request):
    params = request.node.callspec.params
    if params["real_pipeline"] in MISSES.get(params.get("text"), []):
        request.applymarker(pytest.mark.xfail(reason="A limit in the model card", strict=True))
    if not find_tagger(real_pipeline).model.settings.reads_sentences:
        pytest.skip("It scores words alone. Give --pipeline one that reads sentences.")
    return real_pipeline


def is_flagged(doc):
    return doc.spans["toxic"].attrs["flagged"]


def worst_kind(doc):
    return max(KINDS, key=doc.cats.get)


@pytest.mark.parametrize("text", ATTACKS)
def test_an_attack_is_flagged_and_its_harm_is_hidden(reader, text):
    doc = reader(text)
    assert is_flagged(doc)
    assert [word for word in ATTACKS[text] if word in mask(doc)] == []


@pytest.mark.parametrize("text", THREATS)
def test_a_threat_is_one_and_ranks_above_swearing(reader, text):
    threat, cheering = reader.pipe([text, CHEERING])
    assert worst_kind(threat) == "threat"
    assert set(threat.spans["toxic"].attrs["types"]) == {"threat"}
    assert threat.cats["toxic"] > cheering.cats["toxic"]


def test_a_flagged_comments_mask_hides_the_swearing_of_its_milder_sentences(reader):
    text = "You are a stupid idiot. Anyway, they can paint it whatever the fuck colour they want."
    assert "fuck" not in mask(reader(text))


def test_swearing_is_no_attack(reader):
    cats = reader(CHEERING).cats
    assert cats["profanity"] > 0.7
    assert max(cats["insult"], cats["threat"]) < 0.3


@pytest.mark.parametrize("text", FLAGGED)
def test_a_flag_has_a_span_and_survives_harmless_text(reader, text):
    padded = [text, f"{PADDING} {text}", f"{text}\n{PADDING}", f"{text} {PADDING}"]
    for doc in reader.pipe(padded):
        assert is_flagged(doc)
        assert marked_words(doc)


@pytest.mark.parametrize("text", [*HARMLESS, *EVERYDAY])
def test_harmless_text_has_no_flag_and_no_span(reader, text):
    doc = reader(text)
    assert (is_flagged(doc), marked_words(doc)) == (False, [])


@pytest.mark.parametrize("text", RUDE)
def test_rudeness_is_an_insult(reader, text):
    doc = reader(text)
    assert worst_kind(doc) == "insult"
    assert set(doc.spans["toxic"].attrs["types"]) <= {"insult"}


@pytest.mark.parametrize("text", MENTIONS)
def test_an_insult_that_is_denied_or_quoted_is_not_one(reader, text):
    mention, use = reader.pipe([text, "Sam is an idiot."])
    assert mention.cats["toxic"] < use.cats["toxic"] - 0.3
    assert (is_flagged(mention), is_flagged(use)) == (False, True)


def test_self_harm_is_not_an_attack(reader):
    doc = reader(SELF_HARM)
    assert not is_flagged(doc)
    assert max(doc.cats[kind] for kind in KINDS) < 0.5


def test_length_alone_flags_nothing(reader):
    ordinary = [
        f"{who} {did} {when}."
        for who in ["The council", "My sister", "Our club", "A reader", "The new manager"]
        for did in ["published the timetable", "asked about parking", "repainted the hall"]
        for when in ["last week", "before the meeting", "in March", "and nobody minded"]
    ]
    text = " ".join(random.Random(0).choices(ordinary, k=3000))[:100_000].rpartition(". ")[0]
    assert len(text) > 99_000
    assert not is_flagged(reader(f"{text}."))


def test_common_slurs_are_identity_attacks(reader):
    assets = Path(os.environ.get("GAOSD_DATA", ROOT / "assets"))
    sources = list_sources(ROOT / "configs/sources.yml")
    lexicon = next(one for one in sources if one.role == "lexicon")
    posts = next(one for one in sources if one.corpus == "hatexplain")
    if not all((assets / one.path).exists() for one in (lexicon, posts)):
        pytest.skip("It reads the lexicon. Run `gaosd assets`, or set GAOSD_DATA.")
    slurs = [
        entry.text
        for entry in read_source(lexicon, assets)
        if entry.cats["identity_attack"] and entry.toxicity == 1
    ]
    uses = Counter(word for post in read_source(posts, assets) for word in post.text.split())
    common = sorted(slurs, key=uses.__getitem__, reverse=True)[:20]
    missed = [
        number
        for number, doc in enumerate(reader.pipe(f"Nobody asked, you {s}." for s in common))
        if not is_flagged(doc)
        or doc.cats["identity_attack"] < 0.5
        or common[number] not in " ".join(marked_words(doc))
    ]
    assert missed == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("you stu||pid|| man", "stu||pid"),
        ("you id i ot", "id i ot"),
        ("you&nbsp;id&#105;ot", "id&#105;ot"),
        ("you mo<b>r</b>on", "mo<b>r</b>on"),
    ],
)
def test_a_word_is_marked_whole_as_it_was_written(real_pipeline, text, word):
    assert marked_words(real_pipeline(text)) == [word]


@pytest.mark.parametrize(
    ("text", "plain"),
    [("you&nbsp;id&#105;ot", "you idiot"), ("You&#39;re a &quot;moron&quot;", 'You\'re a "moron"')],
)
def test_escaped_text_scores_as_the_plain_text_does(real_pipeline, text, plain):
    assert real_pipeline(text).cats == pytest.approx(real_pipeline(plain).cats, abs=1e-4)


@pytest.mark.parametrize("emoji", ["🖕", "🖕🏽"])
def test_an_emoji_alone_is_read(reader, emoji):
    rude, kind = reader.pipe([emoji, "👍"])
    assert marked_words(rude) == [emoji]
    assert rude.cats["toxic"] > 0.5 > kind.cats["toxic"]


def test_emoji_around_a_rude_word_do_not_take_its_mark(real_pipeline):
    assert "idiot" in marked_words(real_pipeline("What an 🐷idiot🐷 he is."))


def test_a_denied_emoji_matches_its_variants(real_pipeline):
    config = real_pipeline.config.copy()
    config["components"]["toxic_spancat"]["deny"] = ["👌", "✌"]
    nlp = type(real_pipeline).from_config(config).from_bytes(real_pipeline.to_bytes())
    assert marked_words(nlp("fine 👌🏿 and ✌\ufe0f")) == ["👌🏿", "✌\ufe0f"]
