from collections import defaultdict
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, strategies

from spacy_gaosd.core.disguises.lexicon import Lexicon
from spacy_gaosd.core.disguises.obfuscation import DISGUISES
from spacy_gaosd.core.disguises.plain_text import reveal
from spacy_gaosd.core.disguises.prefilter import reveal_quickly
from spacy_gaosd.core.words import find_words

from ..support.helpers import marked_words, post, texts

LEXICON = Lexicon.learn(
    [post("you «idiot», «idiots», a «stupid» «fool», «dumb» «ass», «pig», «damn», «shite», «goon»")]
    * 20
    + [post("what a good idea, so go on, you are as I feel, hello god, full room, good good")] * 30
)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("you st*pid man", "you stupid man"),
        ("you 1d1ot, you !d!0t!", "you idiot, you idiot!"),
        ("f**l, f***, st**d, d--b, f@#$", "fool, fool, stupid, dumb, fool"),
        ("a$$, @ss, $tupid", "ass, ass, stupid"),
        ("you i d i o t", "you idiot"),
        ("what a s t u p i d idea", "what a stupid idea"),
        ("y o u  a r e  d u m b", "you  are  dumb"),
        ("a i.d.i.o.t, i - d - i - o - t, i*d*i*o*t", "a idiot, idiot, idiot"),
        ("id iot, stu-pid, idi😀ot", "idiot, stupid, idiot"),
        ("so stuuupid, ssttuuppiidd, sooo goooood", "so stupid, stupid, so good"),
        ("ldiot, fooI", "idiot, fool"),
        ("ＩＤＩＯＴ 𝐢𝐝𝐢𝐨𝐭 ⓘⓓⓘⓞⓣ ɪᴅɪᴏᴛ ídíót i̷d̷i̷o̷t̷", "IDIOT idiot idiot idiot idiot idiot"),
        ("you іdіоt, аѕѕ", "you idiot, ass"),
        ("id\u200biot, i\u00addiot, idi\u3164ot", "idiot, idiot, idiot"),
        ("(st*pid-man) 1d1ots!!!They 1d1ot's", "(stupid-man) idiots!!!They idiot's"),
        ("n1nc0mp00p", "nincompoop"),
        ("U S A", "USA"),
        ("you id i ot, so st up i d", "you idiot, so stupid"),
        ("you stu||pid|| man, id`io`t, du~~mb~~", "you stupid|| man, idiot, dumb~~"),
    ],
)
def test_disguises_are_read(text, plain):
    assert reveal_quickly(text, LEXICON).text == plain


@pytest.mark.parametrize(
    "text",
    [
        "Привет, как дела? Это сор.",
        "Room 101, 5*3, 455, 1 2 3, $5, 100k, the A55, a55, p.116, mp3",
        "*so* **good** and **you are**",
        "go on, dumb-ass",
        "Shiite, P&G, D-MN, he'll, @idiot, #fool",
    ],
)
def test_ordinary_writing_is_left_alone(text):
    assert reveal(text, LEXICON).text == text


@pytest.mark.parametrize("text", ["a " * 30_000, "a*" * 30_000, "*" * 60_000, "a1" * 30_000])
def test_long_runs_are_read_to_their_end(text):
    assert reveal(f"{text} 1d1ot", LEXICON).text.endswith(" idiot")


fragments = strategies.sampled_from(
    [*"idot10*.-$! 😀", "idiot", "і", "\u200b", "ⓘ", "ß", "½", "\u0301"]
)


@given(texts | strategies.lists(fragments, max_size=30).map("".join))
def test_each_plain_word_leads_back_to_its_own_characters(text):
    plain = reveal(text, LEXICON)
    words = find_words(plain.text)
    # Words that were run together share their place.
    by_place = defaultdict(list)
    for (start, end), (first, stop) in zip(plain.in_original(words).tolist(), words, strict=True):
        by_place[start, end].append(plain.text[first:stop])
    assert all(first[1] <= second[0] for first, second in pairwise(by_place))
    read = {(start, end): word for start, end, word in plain.readings}
    for (start, end), own in by_place.items():
        assert "".join(own) == read.get((start, end), text[start:end]).replace(" ", "")


parts = strategies.sampled_from(
    ["id", "iot", "p", "i", "g", "İ", "i\u0301", "st*pid", "go", "on", "-"]
)


@given(texts | strategies.lists(parts | fragments, max_size=6).map(" ".join))
def test_the_sieve_lets_no_disguise_through(text):
    assert reveal_quickly(text, LEXICON).readings == reveal(text, LEXICON).readings


@pytest.mark.parametrize("name", DISGUISES)
def test_the_whole_disguise_is_marked_in_the_original(any_pipeline, name):
    disguised = DISGUISES[name]("idiot")
    assert disguised != "idiot"
    doc = any_pipeline(f"🙂 what an {disguised} he is")
    assert marked_words(doc) == [disguised.strip("🤡")]


def test_toxic_posts_that_nobody_marked_do_not_clear_a_word():
    unmarked = post("you fool")._replace(toxicity=1, has_span_labels=False)
    assert Lexicon.learn([post("a «fool»"), *[unmarked] * 50]).is_rude("fool")
    assert not Lexicon.learn([post("a «fool»"), *[post("you fool")] * 50]).is_rude("fool")


@pytest.mark.parametrize("word", ["fuck", "shit", "ass", "idiot"])
def test_a_common_rude_word_is_read_through_its_stars(real_pipeline, word):
    model = real_pipeline.get_pipe("toxic_spancat").model
    assert model.read(word[0] + "*" * (len(word) - 2) + word[-1]).text == word


def test_the_lexicon_is_saved_and_can_be_switched_off(saved_pipeline):
    assert marked_words(spacy.load(saved_pipeline)("you m*r*n")) == ["m*r*n"]
    off = {"components.toxic_spancat.model.read_disguises": False}
    assert marked_words(spacy.load(saved_pipeline, config=off)("you m*r*n")) == []


def test_phrases_match_disguised_words(saved_pipeline):
    lists = {"allow": ["idiot light"], "deny": ["muppet"]}
    nlp = spacy.load(saved_pipeline, config={"components": {"toxic_spancat": lists}})
    assert marked_words(nlp("the 1diot light, you mupp3t")) == ["mupp3t"]
