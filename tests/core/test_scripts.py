"""Words, sentences, phrases and disguises in scripts and languages other than English."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_gaosd import load, mask
from spacy_gaosd.core.disguises.lexicon import Lexicon
from spacy_gaosd.core.disguises.plain_text import reveal
from spacy_gaosd.core.disguises.prefilter import reveal_quickly
from spacy_gaosd.core.messages import escape_controls
from spacy_gaosd.core.sentences import split_sentences
from spacy_gaosd.core.words import split_words
from spacy_gaosd.pipeline.loading import with_phrases

from ..support.helpers import marked_words, post

JOINED = "क्\u200dषमा"
DENIED = ["苹果", "りんご", "กิน", "काम", "क्षमा", "كتاب", "şişe", "ılık", "IRMAK", "café", "Straße"]


@pytest.fixture(scope="module")
def nlp():
    nlp = with_phrases(load("fast"), [], DENIED)
    # So that the phrases alone are marked.
    nlp.get_pipe("toxic_spancat").cfg.update(threshold=1.0, flag_threshold=1.0)
    return nlp


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("苹果ok", ["苹", "果", "ok"]),
        ("はコーラ", ["は", "コ", "ー", "ラ"]),
        ("กินข้าว", ["กิ", "น", "ข้", "า", "ว"]),
        (f"काम {JOINED}", ["काम", JOINED]),
        ("사과 좋아", ["사과", "좋아"]),
        ("كِتَاب cafe\u0301", ["كِتَاب", "cafe\u0301"]),
    ],
)
def test_a_word_keeps_its_marks_and_is_never_a_clause(text, words):
    assert split_words(text)[0] == words


@pytest.mark.parametrize(
    "sentences",
    [["好！！", "「是吗？」", "是的。"], ["यह काम है। ", "अच्छा"], ["لماذا؟ ", "لا"], ["Oh‼️ no"]],
)
def test_each_script_has_its_own_full_stops(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("这是苹果吗", ["苹果"]),
        ("これはりんごです", ["りんご"]),
        ("ฉันกินข้าว", ["กิน"]),
        ("यह काम कम है", ["काम"]),
        (f"मुझे {JOINED} करो", [JOINED]),
        ("هذا \u200fكِتَـاب جديد", ["كِتَـاب"]),
        ("ŞİŞE, ILIK, ırmak", ["ŞİŞE", "ILIK", "ırmak"]),
        ("ilik bir gün", []),
        ("a cafe, a cafe\u0301", ["cafe\u0301"]),
        ("DIE STRASSE", ["STRASSE"]),
    ],
)
def test_a_phrase_is_found_and_masked_however_it_is_typed(nlp, text, expected):
    doc = nlp(text)
    assert marked_words(doc) == expected
    for word in expected:
        text = text.replace(word, "*" * len(word))
    assert mask(doc) == text


@given(st.text("a苹りกิ้。 \n\x1c\u3000\u200d😀", max_size=20))
def test_the_tokenizer_loses_nothing_between_scripts(nlp, text):
    assert nlp.make_doc(text).text == text


def test_the_terminal_keeps_joiners():
    assert escape_controls(f"{JOINED} می\u200cروم") == f"{JOINED} می\u200cروم"


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("côn trùng", "côn trùng"),
        (unicodedata.normalize("NFD", "côn"), unicodedata.normalize("NFD", "côn")),
        ("les médecins, l'été, peut-être", "les médecins, l'été, peut-être"),
        ("é o a", "é o a"),
        ("un cón, un c0n, un ｃｏｎ, un c\u200bon", "un cón, un con, un con, un con"),
    ],
)
def test_accents_are_spelling_to_a_model_that_has_learnt_such_languages(text, plain):
    lexicon = Lexicon.learn(2 * [post("quel «con»"), post("côn trùng")])
    assert reveal(text, lexicon).text == reveal_quickly(text, lexicon).text == plain


def test_accents_are_a_disguise_to_an_english_model():
    assert reveal("sö", Lexicon.learn(2 * [post("so «dim»")])).text == "so"
