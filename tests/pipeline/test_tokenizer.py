import pytest
import spacy
from hypothesis import given, strategies

from spacy_gaosd.formats.corpus import blank_pipeline

from ..support.helpers import texts
from ..support.tiny_models import demo_texts

STOCK = spacy.blank("en")


def tokens(text):
    return [token.text for token in blank_pipeline()(text)]


@given(texts, texts, texts)
def test_the_text_is_kept_around_long_runs(before, between, after):
    text = f"{before}{'!' * 201}{between}{'ab-' * 70}{after}"
    assert blank_pipeline()(text).text == text


def test_ordinary_text_gets_spacys_tokens():
    for text in [*demo_texts(), "Don't e-mail a@b.org, see https://a.org/b?c=(d) at 3.30 :)"]:
        assert tokens(text) == [token.text for token in STOCK(text)]


@given(strategies.lists(strategies.sampled_from([*"amA5.,'’s-/()$%…°C", "km", "US"]), max_size=8))
def test_the_guards_change_no_match_of_spacys_rules(parts):
    ours, chunk = blank_pipeline().tokenizer, "".join(parts)
    assert ours.find_prefix(chunk) == STOCK.tokenizer.find_prefix(chunk)
    assert ours.find_suffix(chunk) == STOCK.tokenizer.find_suffix(chunk)
    assert bool(ours.find_infix(chunk)) >= bool(STOCK.tokenizer.find_infix(chunk))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("idiots!!!They", ["idiots", "!!!", "They"]),
        ("fool?Yes", ["fool", "?", "Yes"]),
        ("a🥸fool", ["a", "🥸", "fool"]),
        ("fool\ud83d", ["fool", "\ufffd"]),
        pytest.param("a " + "?" * 300 + "fool b", ["a", *"?" * 300, "fool", "b"], id="long-run"),
    ],
)
def test_glued_words_are_split(text, expected):
    assert tokens(text) == expected


def test_the_quadratic_affix_rules_never_see_a_long_run():
    tokenizer = spacy.blank("en", config=blank_pipeline().config).tokenizer
    search, lengths = tokenizer.suffix_search, []
    tokenizer.suffix_search = lambda text: lengths.append(len(text)) or search(text)
    tokenizer("(fine) " + "!" * 2000 + " " + "?" * 200)
    assert 0 < max(lengths) <= 200
