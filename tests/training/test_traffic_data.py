import random
import re
from collections import Counter

import pytest

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import Mark, Post, fingerprint, labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.moderation.templates import AUDIT_FRAMES, Group, fill, read_frames, read_groups
from spacy_gaosd.training.data.comments import read_comments, split_of
from spacy_gaosd.training.data.excerpts import cut_clean_sentences
from spacy_gaosd.training.data.synthetic import write_sentences
from spacy_gaosd.training.splits import Extra

from ..support.assets import demo_posts, write_assets, write_csv
from ..support.helpers import gaosd, post
from ..support.texts import CLEAN, SELF_DIRECTED


def prints(posts):
    return {fingerprint(one.text) for one in posts}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_assets(folder / "assets")
    write_corpus(folder / "held-out.spacy", demo_posts("train")[:10])
    own = [(f"Own comment {number}", number % 2) for number in range(50)]
    leaks = [(one.text, 1) for one in demo_posts("test")]
    write_csv(folder / "own.csv", [("comment_text", "toxic"), *own, *leaks])
    options = ["--comments", folder / "own.csv", "--max-comments", 40]
    assert gaosd("prepare", folder / "assets", folder, *options) is None
    return {
        path.relative_to(folder).with_suffix("").as_posix(): read_corpus(path)
        for path in folder.rglob("*.spacy")
    }


def test_nothing_that_is_measured_on_is_trained_on(prepared):
    measured = prints(demo_posts("dev", "test"))
    for name, posts in prepared.items():
        measured |= set() if name.startswith("extra/") else prints(posts)
    training = {name: prints(posts) for name, posts in prepared.items() if "extra/" in name}
    assert len(training) == 4
    for name, own in training.items():
        assert own, name
        assert not own & measured, name
    assert not prints(prepared["comments-dev"]) & prints(prepared["comments-test"])


def test_each_corpus_holds_what_it_should(prepared):
    assert [one.text for one in prepared["extra/rated"]] == ["Rated, but in no split."]
    assert 20 <= len(prepared["extra/own"]) <= 40
    rated, released = prepared["extra/ratings"], demo_posts("train")[10:]
    assert [one.opinions for one in rated] == [3 * [one.ranges] for one in released]
    for one in prepared["extra/comments"]:
        assert one.has_span_labels == ("idiot" not in one.text)


def test_only_sentences_that_nobody_objected_to_are_cut_out():
    text = "The bus was late. You utter fool! Well. See you soon"
    by_one_rater = Post(text, [], ((Mark(28, 32, ""),), (), ()))
    assert list(cut_clean_sentences([by_one_rater])) == [
        labelled_comment(sentence, 0) for sentence in ["The bus was late.", "See you soon"]
    ]
    assert len(list(cut_clean_sentences([labelled_comment(text, 0.1)]))) == 3
    assert not list(cut_clean_sentences([labelled_comment(text, 0.3), Post(text, [(28, 32)])]))


def test_the_hash_split_is_fixed_and_keeps_copies_together():
    counts = Counter(split_of(f"comment {number}") for number in range(10_000))
    shares = [counts[name] / 10_000 for name in ("train", "dev", "test")]
    assert shares == pytest.approx([0.5, 0.2, 0.3], abs=0.015)
    assert all(split_of(f"Comment, {n}!") == split_of(f"comment {n}") for n in range(50))


@pytest.mark.parametrize(
    "header", ["id,comment_text,toxic", "id,comment_text,target", "id,text,toxicity"]
)
def test_the_full_sets_are_read(tmp_path, header):
    (tmp_path / "full.csv").write_text(f"{header}\n1,fine,0\n2,rude,0.8\n3,unrated,-1\n")
    rows = read_comments(tmp_path / "full.csv")
    assert [next(rows), next(rows)] == [labelled_comment("fine", 0), labelled_comment("rude", 0.8)]
    with pytest.raises(InputError, match="row 4: the label must be a number from 0 to 1"):
        next(rows)


def test_labels_survive_a_corpus(tmp_path):
    rated = Post("a fool", [(2, 6)], ((Mark(2, 6, "insult"),), (), (Mark(0, 6, ""),)), 0.75)
    posts = [rated, labelled_comment("fine", 0.25), labelled_comment("rude", 1.0), post("none")]
    write_corpus(tmp_path / "posts.spacy", posts)
    assert read_corpus(tmp_path / "posts.spacy") == posts


def test_a_frame_is_filled():
    frame = "{a} (man|man) says {people} are [(fools|fools)]"
    assert fill(frame, Group("Irish"), random.Random(0)) == post(
        "An Irish man says Irish people are «fools»"
    )


def test_written_sentences_avoid_what_is_measured_on():
    written = list(write_sentences())
    groups = read_groups()
    held_out = [word for group in groups if group.is_held_out for word in group[:2] if word]
    assert not re.search(rf"\b({'|'.join(held_out)})\b", "\n".join(p.text for p in written), re.I)
    assert not any(set("(){}[]|") & set(one.text) for one in written)
    frames = [
        frame
        for name in ("harmless", "attacks")
        for frame in read_frames(AUDIT_FRAMES / f"{name}.txt")
    ]
    audited = [fill(frame, group, random.Random(frame)) for frame in frames for group in groups]
    cases = map(
        post, [*CLEAN, SELF_DIRECTED, "You are dumb.", *read_frames(AUDIT_FRAMES / "insults.txt")]
    )
    assert not prints(written) & prints([*audited, *cases])


def test_epochs_take_turns_through_an_extra_corpus():
    extra = Extra(list("abcde"), 2)
    assert ["".join(extra.for_epoch(epoch)) for epoch in (1, 2, 3)] == ["ab", "cd", "ea"]
