import pytest

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.results import Result, Sentence, ToxicSpan
from spacy_gaosd.moderation.masks import Mask

from ..support.scanning import read_rows, save, scan


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Aa. Xx. Bb.", "Aa. Bb."),
        ("Xx. Aa.", "Aa."),
        ("Aa. Xx.", "Aa."),
        ("Xx. Xx.", ""),
        ("Aa. Xx.\n\nBb.", "Aa.\n\nBb."),
        ("Aa.\n\nXx. Xx. Bb.", "Aa.\n\nBb."),
        ("Aa. Xx.\n\nXx. Bb.", "Aa.\n\nBb."),
        (" Aa.  Bb.\n", " Aa.  Bb.\n"),
    ],
)
def test_dropping_sentences_keeps_paragraphs(text, left):
    starts = [place for place, sign in enumerate(text) if sign.isupper()]
    sentences = [Sentence(start, start + 3, 0.5, text[start] == "X") for start in starts]
    assert Mask("drop").apply(Result(text, sentences=sentences)) == left


def test_a_span_outside_the_dropped_sentences_is_starred():
    sentences = [Sentence(0, 3, 1, True), Sentence(4, 10, 0, False)]
    result = Result("Xx. A rat.", spans=[ToxicSpan(6, 9, 1, "insult")], sentences=sentences)
    assert Mask("drop").apply(result) == "A ***."


@pytest.mark.parametrize(
    ("style", "text", "html", "title"),
    [
        ("<x>", "Hi Ann. You are an <x>.", "<p>Hi Ann. You are an <x>.</p>", "An <x> writes"),
        ("drop", "Hi Ann.", "<p>Hi Ann. </p>", "An ***** writes"),
    ],
)
def test_the_column_and_the_copies_follow_the_mask(tmp_path, style, text, html, title):
    comment = "Hi Ann. You are an idiot."
    row = {"id": "idiot-1", "text": comment, "html": f"<p>{comment}</p>", "a": "An idiot writes"}
    output, copy = tmp_path / "out.jsonl", tmp_path / "copy.jsonl"
    scan(save(tmp_path / "in.json", row), output=output, masked=copy, mask_with=style)
    assert read_rows(copy) == [{"id": "idiot-1", "text": text, "html": html, "a": title}]
    [scored] = read_rows(output)
    assert (scored["toxic_masked"], scored["toxic_share"]) == (text, 17 / 25)


@pytest.mark.parametrize(("style", "title"), [("[x]", "You are an [x]."), ("drop", "")])
def test_each_of_several_cells_keeps_its_own_text(tmp_path, style, title):
    source = save(tmp_path / "in.csv", "title,text\nYou are an idiot.,See you soon.\n")
    scan(source, masked=tmp_path / "copy.csv", mask_with=style, text_key=["title", "text"])
    assert read_rows(tmp_path / "copy.csv") == [{"title": title, "text": "See you soon."}]


def test_a_misspelt_style_is_no_token():
    with pytest.raises(InputError, match="stars, drop, or a token in brackets"):
        Mask("dorp")
