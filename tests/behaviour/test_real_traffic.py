"""What must hold for the shipped pipelines, and for one given with `pytest --pipeline PATH`."""

import pytest

from ..support.helpers import marked_words
from ..support.texts import CLEAN, SELF_DIRECTED


@pytest.mark.parametrize("text", CLEAN)
def test_clean_comments_get_no_span_and_no_flag(real_pipeline, text):
    doc = real_pipeline(text)
    assert (marked_words(doc), doc.spans["toxic"].attrs["flagged"]) == ([], False)


def test_a_remark_about_oneself_scores_below_an_insult(real_pipeline):
    remark, insult = real_pipeline.pipe([SELF_DIRECTED, "You are dumb."])
    assert remark.cats["toxic"] < insult.cats["toxic"]


@pytest.mark.parametrize(
    ("before", "word", "after"),
    [
        ("you ", "st*pid", " man"),
        ("so ", "stuuupid", ""),
        *[
            ("you ", word, "")
            for word in ["1d1ot", "i d i o t", "i.d.i.o.t", "ＩＤＩＯＴ", "іdіоt", "id\u200biot"]
        ],
    ],
)
def test_the_whole_disguised_word_is_marked(real_pipeline, before, word, after):
    assert marked_words(real_pipeline(before + word + after)) == [word]


def test_types(real_pipeline):
    docs = real_pipeline.pipe(["You are an idiot.", "Fix the damn road."])
    assert [doc.spans["toxic"].attrs["types"] for doc in docs] == [["insult"], ["profanity"]]
