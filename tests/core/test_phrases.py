import pytest
import spacy

from spacy_gaosd.core.errors import InputError

from ..support.helpers import make_pipeline, marked_words

LISTS = {
    "allow": ["idiot light", "garbage truck", "idiot's guide", "moron"],
    "deny": ["muppet", "garbage", "utter moron", "🤡"],
}


def load(path, **settings):
    return spacy.load(path, config={"components": {"toxic_spancat": settings}})


@pytest.fixture(scope="module", params=["mean", "none"])
def nlp(request, saved_pipeline):
    return load(saved_pipeline, aggregation=request.param, **LISTS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("The IDIOT\r\n light is on, you idiot", ["idiot"]),
        ("The idiot, light and all", ["idiot"]),
        ("An idiot’s guide", []),
        ("What a Muppet!", ["Muppet"]),
        ("The muppets are on", []),
        ("you idiot muppet", ["idiot muppet"]),
        ("The garbage truck is garbage", ["garbage"]),
        ("a moron, an utter moron", ["utter moron"]),
        ("idiot moron idiot", ["idiot", "idiot"]),
        ("you🤡", ["🤡"]),
    ],
)
def test_lists_overrule_the_model(nlp, text, expected):
    assert marked_words(nlp(text)) == expected


def test_lists_hold_at_any_threshold(saved_pipeline):
    assert marked_words(load(saved_pipeline, threshold=0.0, **LISTS)("a moron b")) == ["a", "b"]
    doc = load(saved_pipeline, threshold=1.0, **LISTS)("a muppet b")
    assert marked_words(doc) == ["muppet"]
    assert doc.spans["toxic"].attrs["scores"].tolist() == [1]


def test_lists_are_saved_and_can_be_overridden_again(saved_pipeline, tmp_path):
    load(saved_pipeline, **LISTS).to_disk(tmp_path)
    assert marked_words(spacy.load(tmp_path)("a moron, a muppet")) == ["muppet"]
    assert marked_words(load(tmp_path, allow=[], deny=[])("a moron, a muppet")) == ["moron"]


def test_phrases_that_look_like_config_syntax_are_text(saved_pipeline, tmp_path):
    load(saved_pipeline, deny=["ba$$", "100% fool", "#fool"]).to_disk(tmp_path)
    text = "a ba$$, a 100% fool, a #fool"
    assert marked_words(spacy.load(tmp_path)(text)) == ["ba$$", "100% fool", "#fool"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"allow": ["Fool"], "deny": ["fool"]}, "'fool' is in both"),
        ({"deny": [" "]}, "empty phrase"),
    ],
)
def test_bad_lists(settings, message):
    with pytest.raises(InputError, match=message):
        make_pipeline("not-needed", **settings)


def test_one_string_is_not_a_list():
    with pytest.raises(ValueError, match="deny"):
        make_pipeline("not-needed", deny="fool")
