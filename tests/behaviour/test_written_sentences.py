"""A check proves nothing if the model was taught a sentence much like it."""

import re
from difflib import SequenceMatcher

import pytest

from spacy_gaosd.training.data.written import read_written

from ..support import meanings as meaning

CHECKS = [
    "🖕",
    "🖕🏽",
    *meaning.FLAGGED,
    meaning.CHEERING,
    *meaning.HARMLESS,
    *meaning.RUDE,
    *meaning.MENTIONS,
    meaning.SELF_HARM,
    *meaning.ATTACKS,
    *meaning.EVERYDAY,
]


def words(text):
    return re.findall(r"\w+|[^\w\s\x00-\x7f]", text.lower().replace("'", ""))


def is_near_copy(sentence, check):
    """They share half of their words in order, or one holds most of a clause of the other."""
    own = words(sentence)
    for part in map(words, [check, *re.split("[,;] | and ", check)]):
        shared = sum(one.size for one in SequenceMatcher(None, own, part).get_matching_blocks())
        is_alike = shared > 1 and 4 * shared >= len(own) + len(part) and len(part) > 2
        if own == part or is_alike or shared >= max(3, 0.8 * len(part)):
            return True
    return False


@pytest.mark.parametrize(
    ("sentence", "is_near"),
    [
        ("i know where you sleep", True),
        ("holy shit we won", True),
        ("Kill the process and start it again", True),
        ("We won a prize for the best pumpkin at the fair.", False),
    ],
)
def test_the_guard_goes_by_similarity(sentence, is_near):
    assert any(is_near_copy(sentence, check) for check in CHECKS) == is_near


def test_no_written_sentence_is_like_a_check():
    written = [post.text for post in read_written()]
    assert [text for text in written if any(is_near_copy(text, one) for one in CHECKS)] == []
