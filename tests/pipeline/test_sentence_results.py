"""Each sentence's score, and the share of a text that is in flagged ones."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_gaosd
from spacy_gaosd.core.results import Result
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.server.long_texts import join_results

from ..support.helpers import texts

CALM, RUDE = "The bus was late again.", "You are a stupid idiot."


@pytest.fixture(scope="module")
def nlp():
    return spacy_gaosd.load("fast", config={"components.toxic_spancat.deny": ["turnip", "@bob"]})


def flagged(result):
    return [result.text[one.start : one.end] for one in result.sentences if one.is_flagged]


def test_each_sentence_has_the_score_that_it_would_have_alone(nlp):
    parts = [f"@ann {CALM}", RUDE, "See https://example.com/a", "**Thanks!**"]
    text = f" {parts[0]} {parts[1]}\n\n{parts[2]}\n{parts[3]}\n"
    result = spacy_gaosd.to_json(nlp(text))
    assert [text[one["start"] : one["end"]] for one in result["sentences"]] == parts
    alone = [doc.cats["toxic"] for doc in nlp.pipe(parts[:2])]
    assert [one["score"] for one in result["sentences"][:2]] == pytest.approx(alone, abs=1e-5)
    assert result["toxic_share"] == len(RUDE) / len(text)
    assert result["toxic_sentence_share"] == 1 / 4


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("What a turnip.", ["What a turnip."]),
        ("Hi @you_stupid_idiot there.", ["Hi @you_stupid_idiot there."]),
        ("I\nwill\nkill\nyou.", ["I", "will", "kill", "you."]),
        ("Eres un idiota de mierda.", ["Eres un idiota de mierda."]),
    ],
)
def test_whatever_flags_a_comment_flags_its_sentence(nlp, part, expected):
    [result] = Router.load(nlp, None, False).score([Result(f"{CALM} {part} {CALM}")])
    assert flagged(result) == expected


@pytest.mark.parametrize("text", ["You idiot.", "What an idiot you are.", RUDE])
def test_denying_a_word_that_is_marked_anyway_marks_no_other(text):
    usual = spacy_gaosd.mask(spacy_gaosd.load("fast")(text))
    denying = spacy_gaosd.load("fast", config={"components.toxic_spancat.deny": ["idiot"]})
    assert "idiot" not in usual
    assert spacy_gaosd.mask(denying(text)) == usual


def test_a_denied_mention_flags_no_other_text(nlp):
    results = find_tagger(nlp).analyze(["Hi @bob", "Fine day"])
    assert list(map(flagged, results)) == [["Hi @bob"], []]


def test_the_parts_of_a_long_text_keep_their_sentences(nlp):
    whole = join_results(find_tagger(nlp).analyze([f"{CALM} {RUDE} ", f"{RUDE} {CALM}"]))
    assert (len(whole.sentences), flagged(whole)) == (4, [RUDE, RUDE])


def test_a_model_that_reads_whole_posts_gives_one_sentence(saved_pipeline):
    doc = spacy.load(saved_pipeline)("what a day. you idiot ")
    expected = [{"start": 0, "end": 21, "score": pytest.approx(doc.cats["toxic"])}]
    assert spacy_gaosd.to_json(doc)["sentences"] == expected


@settings(max_examples=60)
@given(st.lists(texts | st.sampled_from([CALM, RUDE, "\n", " ", "@ann", "turnip"])).map("".join))
def test_the_sentences_hold_the_whole_text_and_its_worst_score(nlp, text):
    [result] = find_tagger(nlp).analyze([text])
    held = "".join(text[start:end] for start, end, *_ in result.sentences)
    assert "".join(held.split()) == "".join(text.split())
    assert any(one.is_flagged for one in result.sentences) == result.is_flagged
    assert max((one.score for one in result.sentences), default=0) == pytest.approx(
        result.score, abs=1e-6
    )
