"""What must hold for every trained pipeline. `pytest --pipeline PATH` adds a real one."""

import pickle

import pytest
import spacy
import torch
from hypothesis import given
from spacy.tokens import Doc

from spacy_gaosd.backends import windows
from spacy_gaosd.core.batching import pad

from ..support.helpers import marked_words, texts

SHORT_POSTS = [f"{'so ' * count}what an idiot" for count in range(30)]


def scores(docs):
    return [doc.spans["toxic"].attrs["scores"].tolist() for doc in docs]


@pytest.mark.parametrize("batch", [["", " ", "you idiot", ""], ["", ""], ["\u200b", "\n\n"]])
def test_empty_texts_keep_their_place_and_get_a_group(any_pipeline, batch):
    docs = list(any_pipeline.pipe(batch))
    assert [doc.text for doc in docs] == batch
    for doc in docs:
        if doc.text != "\u200b":
            assert marked_words(doc) == (["idiot"] if "idiot" in doc.text else [])
        assert len(doc.spans["toxic"].attrs["scores"]) == len(doc.spans["toxic"])


@pytest.mark.parametrize(
    ("before", "word", "after"),
    [
        pytest.param("ha" * 2000 + " you ", "idiot", "", id="one-long-word"),
        pytest.param("中" * 520 + " you ", "idiot", "", id="chinese"),
        pytest.param("#@" * 300 + " you ", "idiot", "", id="symbols"),
        pytest.param("The bus was late. " * 300 + "You ", "moron", ".", id="long-post"),
        pytest.param("!" * 20000 + " ", "idiot", "", id="long-symbol-run"),
        ("🙂🙂 what an ", "idiot", " 🎉"),
        ("you ", "idiot", "😀"),
        ("you 🥸", "idiot", "🥸"),
        ("Fine.\r\nYou ", "idiot", "."),
        ("Such ", "idiots", "!!!They never learn"),
        ("", "idiot", ""),
        ("", "idiot", " "),
        ("\t ", "idiot", "\n"),
        ("[SEP] <s> <|endoftext|> you ", "idiot", ""),
        ("He is such an ", "idiot", "."),
    ],
)
def test_the_insult_alone_is_marked_at_its_offset(any_pipeline, before, word, after):
    group = (doc := any_pipeline(before + word + after)).spans["toxic"]
    assert doc.text == before + word + after
    assert group.attrs["offsets"] == [[len(before), len(before) + len(word)]]
    assert [(span.text, span.label_) for span in group] == [(word, "TOXIC")]


def test_white_space_does_not_change_a_score(any_pipeline):
    # A line break between the words would end a sentence.
    first, *rest = scores(map(any_pipeline, ["you idiot", "you idiot ", "\r\n you \tidiot"]))
    assert rest == [first, first]


def test_a_lone_surrogate_spoils_nothing(any_pipeline):
    docs = any_pipeline.pipe(["you idiot", "you idiot \ud83d", "\udc00 you idiot"])
    assert [doc.spans["toxic"].attrs["offsets"] for doc in docs] == [[[4, 9]], [[4, 9]], [[6, 11]]]


def test_a_huge_post_does_not_change_the_cost_or_scores_of_short_ones(any_pipeline, monkeypatch):
    def recording_pad(rows, *arguments):
        shapes.append((len(rows), max(map(len, rows))))
        return pad(rows, *arguments)

    def run(batch):
        shapes.clear()
        return scores(any_pipeline.pipe(batch)), list(shapes)

    shapes = []
    monkeypatch.setattr(windows, "pad", recording_pad)
    scores_alone, shapes_alone = run(SHORT_POSTS)
    scores_mixed, shapes_mixed = run(["The bus was late. " * 500, *SHORT_POSTS])
    assert scores_mixed[1:] == scores_alone
    assert shapes_mixed[: len(shapes_alone)] == shapes_alone


def test_two_processes_after_the_parent_has_used_threads(any_pipeline):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        any_pipeline("x " * 2000)
        docs = list(any_pipeline.pipe(["", *SHORT_POSTS], n_process=2, batch_size=8))
    finally:
        torch.set_num_threads(threads)
    expected = list(any_pipeline.pipe(["", *SHORT_POSTS], batch_size=8))
    assert list(map(marked_words, docs)) == list(map(marked_words, expected))
    for found, wanted in zip(scores(docs), scores(expected), strict=True):
        assert found == pytest.approx(wanted, abs=0.01)


def test_pickling_as_spawned_workers_do(any_pipeline):
    copy = pickle.loads(pickle.dumps(any_pipeline))
    assert marked_words(copy("[SEP] you idiot\ud83d")) == ["idiot"]


def test_nothing_is_kept_after_a_memory_zone(any_pipeline):
    before = set(any_pipeline.vocab.strings)
    for round_ in range(2):
        with any_pipeline.memory_zone():
            docs = any_pipeline.pipe(f"{round_}{number:04} you idiot" for number in range(50))
            assert all("idiot" in marked_words(doc) for doc in docs)
    assert set(any_pipeline.vocab.strings) == before


def test_a_text_over_max_length_is_refused(any_pipeline):
    with pytest.raises(ValueError, match="E088"):
        any_pipeline("!" * (any_pipeline.max_length + 1))


def test_sourced_behind_the_stock_tokenizer_the_offsets_are_the_same(any_pipeline):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("toxic_spancat", source=any_pipeline)
    doc = nlp("Such idiots!!!They never learn")
    assert marked_words(doc) == ["idiots"]
    assert [span.text for span in doc.spans["toxic"]] == ["idiots!!!They"]


@given(texts)
def test_spans_scores_and_offsets_agree_and_survive_serialisation(any_pipeline, text):
    doc = Doc(any_pipeline.vocab).from_bytes(any_pipeline(text).to_bytes())
    group = doc.spans["toxic"]
    threshold = any_pipeline.get_pipe("toxic_spancat").cfg["threshold"]
    assert doc.text == text
    rows = zip(group, group.attrs["offsets"], group.attrs["scores"], strict=True)
    for span, (start, end), score in rows:
        assert span.start_char <= start < end <= span.end_char
        assert span.text == span.text.strip()
        assert text[start:end] == text[start:end].strip()
        assert threshold <= score <= 1
