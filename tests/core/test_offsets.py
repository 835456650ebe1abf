from itertools import pairwise

import pytest
from hypothesis import given, strategies

from spacy_gaosd.backends.windows import plan_windows
from spacy_gaosd.core.batching import batch_by_length
from spacy_gaosd.core.offsets import as_range_array, find_overlaps, ranges_from_offsets
from spacy_gaosd.core.ragged import RaggedText
from spacy_gaosd.core.words import find_words, snap_to_words
from spacy_gaosd.formats.corpus import count_repairs, read_corpus, to_doc, write_corpus
from spacy_gaosd.formats.span_groups import read_ranges
from spacy_gaosd.training.batches import shuffled_batches

from ..support.helpers import characters, make_pipeline, post, posts, texts
from ..support.tiny_models import ENCODERS


@given(strategies.lists(strategies.integers(0, 40)))
def test_offsets_to_ranges_and_back(offsets):
    ranges = ranges_from_offsets(offsets)
    assert characters(ranges) == set(offsets)
    assert all(first[1] < second[0] for first, second in pairwise(ranges))


@given(texts)
def test_words_cover_all_but_white_space_once(text):
    words = [text[start:end] for start, end in find_words(text)]
    assert "".join(words) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("idiots!!They", ["idiots", "!", "!", "They"]),
        ("idiot😀", ["idiot", "😀"]),
        ("❤\ufe0fidiot", ["❤\ufe0f", "idiot"]),
        ("id\u200biot\u200b", ["id\u200biot", "\u200b"]),
        ("cafe\u0301 你是idiot", ["cafe\u0301", "你", "是", "idiot"]),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in find_words(text)] == words


@given(posts())
def test_snapping_marks_exactly_the_words_that_were_touched(one):
    words = find_words(one.text)
    snapped = characters(snap_to_words(words, one.ranges))
    for word in words.tolist():
        is_touched = bool(characters([word]) & characters(one.ranges))
        assert characters([word]) & snapped == (characters([word]) if is_touched else set())


@given(posts())
def test_overlaps_match_brute_force(one):
    words = find_words(one.text)
    found = find_overlaps(as_range_array(one.ranges), words)
    expected = [
        [index for index, word in enumerate(words) if characters([word]) & characters([whole])]
        for whole in one.ranges
    ]
    bounds = pairwise([*found.starts, len(found.parts)])
    assert [found.parts[first:stop].tolist() for first, stop in bounds] == list(
        filter(None, expected)
    )


@given(strategies.lists(posts(), min_size=1, max_size=3))
def test_posts_to_corpus_and_back(tmp_path_factory, originals):
    path = tmp_path_factory.getbasetemp() / "there-and-back.spacy"
    write_corpus(path, originals)
    assert read_corpus(path) == originals


def test_gold_off_word_edges_is_repaired_counted_and_kept():
    gold = post("so « dum»b today")
    doc = to_doc(gold)
    assert [span.text for span in doc.spans["toxic"]] == ["dumb"]
    assert read_ranges(doc, "toxic") == [(3, 7)]
    assert count_repairs([gold, post("so «dumb» today")]) == 1


def test_without_offsets_the_spans_own_characters_count():
    doc = to_doc(post("so « dum»b today"))
    del doc.spans["toxic"].attrs["offsets"]
    assert read_ranges(doc, "toxic") == [(4, 8)]


@pytest.fixture(scope="module", params=ENCODERS)
def encoder(request, models):
    nlp = make_pipeline(models / request.param)
    nlp.initialize()
    return nlp.get_pipe("toxic_spancat").model.encoder


@given(texts)
def test_pieces_lie_in_order_on_the_text(encoder, text):
    pieces = encoder.split(RaggedText.of([text]))
    ranges = pieces.ranges.tolist()
    assert len(ranges) == len(pieces.ids)
    assert all(0 <= start <= end <= len(text) for start, end in ranges)
    assert all(a[0] <= b[0] and a[1] <= b[1] for a, b in pairwise(ranges))
    plain = {index for index, letter in enumerate(text) if letter.isascii() and letter.isalnum()}
    assert plain <= characters(ranges)


def test_pieces_spell_their_ranges(encoder):
    text = "  what\r\nan  idiot😀you moron!"
    pieces = encoder.split(RaggedText.of([text]))
    for piece, (start, end) in zip(pieces.ids, pieces.ranges, strict=True):
        if text[start:end] != "😀":
            spelling = encoder.tokenizer.convert_ids_to_tokens(int(piece))
            assert spelling.lstrip("#Ġ") == text[start:end]


def test_typed_control_tokens_are_text(encoder):
    pieces = encoder.split(RaggedText.of(["[SEP] [CLS] <s> </s> <pad> [PAD]"]))
    assert not set(pieces.ids) & set(encoder.tokenizer.all_special_ids)


@given(strategies.integers(0, 200), strategies.integers(2, 30), strategies.floats(0, 0.5))
def test_windows_keep_each_piece_once_with_context(n_pieces, size, overlap_share):
    overlap = int(size * overlap_share)
    windows = plan_windows(n_pieces, size=size, overlap=overlap)
    kept = [index for window in windows for index in range(window.keep_start, window.keep_end)]
    assert kept == list(range(n_pieces))
    for start, end, keep_start, keep_end in windows:
        assert end - start <= size
        assert start == 0 or keep_start - start >= overlap // 2
        assert end == n_pieces or end - keep_end >= overlap // 2


@pytest.mark.parametrize("make_batches", [batch_by_length, shuffled_batches])
@given(strategies.lists(strategies.integers(1, 300)), strategies.integers(1, 256))
def test_batches_hold_everything_within_the_budget(make_batches, lengths, budget):
    batches = make_batches(lengths, budget)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        padded = len(batch) * max(lengths[index] for index in batch)
        assert len(batch) == 1 or padded <= budget
        assert padded - sum(lengths[index] for index in batch) <= budget / 8
