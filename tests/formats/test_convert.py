import csv

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import read_corpus, to_doc, write_corpus
from spacy_gaosd.training.data.raters import choose_held_out, count_markers, read_rated

from ..support.helpers import gaosd, post

CLEAN = 'spans,text\n"[4, 5, 6, 7]","you fool,\r\n""café"""\n[],N/A\n'
POSTS = [post('you «fool»,\r\n"café"'), post("N/A")]


def convert(folder, content, *options):
    (folder / "in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return gaosd("convert", folder / "in.csv", folder / "out.spacy", *options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("s,t", "s;t").replace('","', '";"').replace("],N", "];N"),
        CLEAN.replace("spans,text\n", " Spans , TEXT\r\n"),
        "\n" + CLEAN.replace("[],", ",\n\n[],") + "\n,\n",
        'id,text,spans\n1,"you fool,\r\n""café""","[7,6,5,4,4]"\n2,N/A,[]',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert convert(tmp_path, content) is None
    assert read_corpus(tmp_path / "out.spacy") == POSTS


def test_another_encoding(tmp_path):
    assert convert(tmp_path, CLEAN.encode("cp1252"), "--encoding", "cp1252") is None
    assert read_corpus(tmp_path / "out.spacy") == POSTS


def test_repairs_are_counted(tmp_path, capsys):
    convert(tmp_path, 'spans,text\n"[3, 4, 5, 6]",so  dumb today\n[0],a b\n')
    assert "2 posts, 2 spans, 1 repaired" in capsys.readouterr().out


def test_a_long_wholly_toxic_post(tmp_path):
    text = "bad " * 10_000 + "end"
    assert convert(tmp_path, f'spans,text\n"{list(range(len(text)))}",{text}\n') is None
    assert read_corpus(tmp_path / "out.spacy") == [post(f"«{text}»")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "[3],abc\n", "in.csv, row 4: offset 3 is outside the text"),
        (CLEAN + "[-1],abc\n", "in.csv, row 4: offset -1 is outside the text"),
        (CLEAN + '"[[0, 2]]",abc\n', "row 4: spans must be a list of character offsets"),
        (CLEAN + ",abc\n", "row 4: spans must be a list of character offsets"),
        (CLEAN + "[],a, b\n", "row 4: 3 cell(s), where the header has 2"),
        (CLEAN + '[],"cut off', "row 4: a cell's double quotes do not pair up"),
        ("My posts\n" + CLEAN, "the first row must name the columns spans and text"),
        ("", "It has nothing"),
        ("spans,text\n", "holds no posts"),
        (CLEAN.encode("cp1252"), "is not utf-8 text. Give its encoding with --encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        pytest.param(CLEAN + "[]," + "!" * 1_000_001, "the limit is 1,000,000", id="too-long"),
    ],
)
def test_bad_files_are_named_and_replace_nothing(tmp_path, content, message):
    convert(tmp_path, CLEAN)
    assert message in convert(tmp_path, content)
    assert read_corpus(tmp_path / "out.spacy") == POSTS


def test_bad_arguments(tmp_path):
    assert "no text encoding called 'klingon'" in convert(tmp_path, CLEAN, "--encoding", "klingon")
    assert "gone.csv: No such file" in gaosd("convert", tmp_path / "gone.csv", tmp_path / "a.spacy")
    assert "Will not write" in gaosd("convert", tmp_path / "in.csv", tmp_path / "in.csv")
    assert (tmp_path / "in.csv").read_bytes() == CLEAN.encode()


@pytest.mark.parametrize(
    ("attrs", "message"),
    [
        ({"offsets": [[2, 9]]}, "bad.spacy, doc 2: The range 2-9 is outside a text of 6"),
        ({"offsets": [2, 3]}, "bad.spacy, doc 2: .* pairs"),
        ({"format_version": 99}, "format version 99"),
    ],
)
def test_a_bad_doc_in_a_corpus_is_named(tmp_path, attrs, message):
    docs = [to_doc(post("fine")), to_doc(post("a «fool»"))]
    docs[1].spans["toxic"].attrs.update(attrs)
    DocBin(docs=docs).to_disk(tmp_path / "bad.spacy")
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path / "bad.spacy")


def test_held_out_posts_are_those_that_three_raters_marked(tmp_path):
    markers = {"one": 1, "two": 2, "three": 3, "four": 4, "Three!": 3, "dev": 5, "thin": 2}
    ratings = [(f"{text}-{rater}", text) for text in markers for rater in range(5)]
    marked = [
        (f"{text}-{rater}", 0, 2, "Insult")
        for text, count in markers.items()
        for rater in range(count)
    ]
    tables = {
        "comments": [("comment_id", "comment_text"), *((text, text) for text in markers)],
        "annotations": [("annotation", "comment_id"), *ratings],
        # Each rater marked two spans.
        "spans": [("annotation", "start", "end", "type"), *marked, *marked],
    }
    for name, rows in tables.items():
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    rated = read_rated(tmp_path)
    assert {text: count_markers(one) for text, one in rated.items()} == markers

    train = list(map(post, ["one", "two", "three", "four", "unknown"]))
    dev = list(map(post, ["Three!", "dev", "thin"]))
    for share, expected in [(0, {"Three!", "dev"}), (1, {"Three!", "dev", "four"})]:
        held_out = choose_held_out(train, dev, rated, share=share, seed=0)
        assert sorted(one.text for one in held_out) == sorted(expected)


def test_a_corpus_keeps_the_order_of_labels_and_each_kind_of_empty_group(tmp_path):
    """A save inside an epoch is found again by the posts' `repr`, in another process."""
    cats = dict.fromkeys("zyxwvuts", 0.5)
    posts = 2 * [
        Post("clean", [], cats=cats),
        Post("not marked", [], (), 0.25, False),
        Post("raters found none", [], ((), ())),
        Post("a fool", [(2, 6)]),
    ]
    write_corpus(tmp_path / "posts.spacy", posts)
    assert repr(read_corpus(tmp_path / "posts.spacy")) == repr(posts)
    docs = DocBin().from_disk(tmp_path / "posts.spacy").get_docs(spacy.blank("en").vocab)
    assert [doc.spans["toxic"].attrs.get("unknown") for doc in docs] == 2 * [None, True, None, None]
