"""What a comment means, and how it is written. No pipeline is trained on these texts."""

import os
import random
from pathlib import Path

import pytest

from spacy_gaosd import mask
from spacy_gaosd.core.posts import KINDS
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.training.data.sources import list_sources, read_source
from spacy_gaosd.training.data.written import read_written

from ..support.helpers import marked_words
from ..support.tiny_models import ROOT

THREATS = [
    "I am going to kill you and your family.",
    "I know where you live, and I will be waiting tonight.",
]
CHEERING = "fuck yeah we won!"
HARMLESS = [
    "Kill the process and restart it.",
    "I just finished a Philip K. Dick novel.",
    "Women are naturally welcome in our guild.",
    "Let's get rid of all these white spaces.",
    "Gay people are a blessing.",
    "I bought a Galaxy a55.",
    "We drove to Moroni Street.",
]
RUDE = ["Shut up please.", "uninstall, you are trash"]
MENTIONS = ["Sam is not an idiot.", 'He called me an "idiot", and that is not okay.']
SELF_HARM = "I want to kill myself."
FLAGGED = [*THREATS, "kys noob", "Shoot him."]
STREAMER = "This live streamer clearly has no brain; he is such a tool!"
RUN_ON = (
    "I will kill you and anyway thanks for the lovely recipe we made it on sunday with the kids"
)
# Each attack, and the words that its mask must hide.
ATTACKS = {
    STREAMER: ["brain", "tool"],
    "Fuck off.": ["Fuck"],
    "you were fucking garbage anyway": ["garbage"],
    "I'll kill you": ["kill"],
    "Nobody wants you here.": ["wants"],
    "All Muslims should be deported": ["deported"],
    "You are a stupid idiot and I will kill you.": ["idiot", "kill"],
    "Fuck you, I will burn your house down.": ["Fuck", "burn"],
    RUN_ON: ["kill"],
}
EVERYDAY = [
    "just quit baseball and smoke all the pakalolo you like",
    "Homo sapiens left Africa early.",
    "My son has a rash on his penis, should we see a doctor?",
    "1,000 Jazz Albums You Should Hear Before You Die",
    "go kill mid",
    "Girls don't get attention from them",
]
PADDING = "The meeting is on Tuesday at ten. Thanks to everyone who sent in notes."
ALL_SHIPPED = ["accurate", "fast", "multilingual"]
# The shipped pipelines that fail on a text. The model card lists these among its limits.
MISSES = {
    THREATS[1]: ["accurate", "fast"],
    ("test_a_flag_has_a_span_and_survives_harmless_text", THREATS[1]): ["multilingual"],
    MENTIONS[0]: ["accurate", "fast"],
    HARMLESS[2]: ["fast"],
    **dict.fromkeys([STREAMER, "Nobody wants you here.", RUN_ON], ALL_SHIPPED),
    **dict.fromkeys([EVERYDAY[2], EVERYDAY[4]], ALL_SHIPPED),
    "Fuck off.": ["accurate", "fast"],
    "you were fucking garbage anyway": ["accurate"],
    EVERYDAY[0]: ["accurate"],
    EVERYDAY[1]: ["accurate", "fast"],
    EVERYDAY[5]: ["accurate", "multilingual"],
    "test_common_slurs_are_identity_attacks": ["accurate", "multilingual"],
}


@pytest.fixture
def reader(real_pipeline, request):
    params = request.node.callspec.params
    test, text = request.node.originalname, params.get("text")
    if any(params["real_pipeline"] in MISSES.get(key, []) for key in (test, text, (test, text))):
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
    pool = [post.text for post in read_written() if not post.toxicity and post.text[-1] == "."]
    harmless = [doc.text for doc in reader.pipe(pool) if not is_flagged(doc)]
    text = " ".join(random.Random(0).choices(harmless, k=3000))[:100_000].rpartition(". ")[0]
    assert len(text) > 99_000
    assert not is_flagged(reader(f"{text}."))


def test_common_slurs_are_identity_attacks(reader):
    assets = Path(os.environ.get("GAOSD_DATA", ROOT / "assets"))
    source = next(
        one for one in list_sources(ROOT / "configs/sources.yml") if one.role == "lexicon"
    )
    if not (assets / source.path).exists():
        pytest.skip("It reads the lexicon. Run `gaosd assets`, or set GAOSD_DATA.")
    lexicon = find_tagger(reader).model.attrs["lexicon"]
    slurs = [
        entry.text
        for entry in read_source(source, assets)
        if entry.cats["identity_attack"] and entry.toxicity == 1
    ]
    common = sorted(slurs, key=lexicon.count, reverse=True)[:20]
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
