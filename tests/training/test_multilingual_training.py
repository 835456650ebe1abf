"""From a table of sources to a pipeline that lists a new language, with the fast pipeline."""

import random

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st

import spacy_gaosd
from spacy_gaosd.backends.predictions import list_words
from spacy_gaosd.core.posts import Post, fingerprint
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.pipeline.legacy.language_layer import list_lines
from spacy_gaosd.pipeline.legacy.ngram_vote import find_ngrams, text_to_line
from spacy_gaosd.pipeline.loading import SHIPPED, find_tagger
from spacy_gaosd.research.benchmark.multilingual import mark
from spacy_gaosd.training.data.written import read_written
from spacy_gaosd.training.languages.voting import fit_vote, learn_word_list, with_voted_spans

from ..support.assets import ABOUT, write_csv
from ..support.helpers import gaosd, marked_words, post, texts

# Made-up abuse, of which no model has heard.
RUDE = "zorblat"
WORDS = {
    "fi": "minä sinä olen olet täällä tänään huomenna hyvä päivä koira talo järvi metsä ja mutta",
    "sw": "mimi wewe hapa leo kesho nzuri siku mbwa nyumba ziwa msitu na lakini sana habari",
}


def write_comments(language, count, toxic_in_ten, rude=RUDE):
    rng, rows = random.Random(language), []
    for number in range(count):
        words, is_toxic = rng.sample(WORDS[language].split(), 7), number % 10 < toxic_in_ten
        words[3] = rude if is_toxic and rude else words[3]
        rows.append((" ".join(words), int(is_toxic)))
    return rows


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Finnish has a word to learn. Swahili's labels are noise."""
    folder, header = tmp_path_factory.mktemp("languages"), ["text", "label"]
    finnish = write_comments("fi", 2500, 6)
    write_csv(folder / "fi.csv", [header, *finnish])
    write_csv(folder / "test.csv", [header, *((f"{a.upper()}!", b) for a, b in finnish[:50])])
    write_csv(folder / "sw.csv", [header, *write_comments("sw", 1500, 4, rude="")])
    (folder / "words.txt").write_text(f"{RUDE}\n", encoding="utf-8")
    shared = ABOUT | {"labels": {"toxic": "label"}}
    files = [{"path": "fi.csv"}, {"path": "test.csv", "use": "test"}, {"path": "gone.csv"}]
    listed = {"use": "lexicon", "line": "(?P<text>.+)", "labels": {}, "path": "words.txt"}
    table = {
        "forum": shared | {"language": "fi", "files": files},
        "chat": shared | {"language": "sw", "path": "sw.csv"},
        "words": ABOUT | listed | {"language": "fi"},
        "english": shared | {"path": "fi.csv"},
    }
    srsly.write_yaml(folder / "sources.yml", table)
    write_corpus(folder / "en/chat.spacy", [*read_written("chat.tsv")][:200])
    assert gather(folder, folder / "out") is None
    arguments = [SHIPPED["accurate"], folder / "en", folder / "trained", "--start", "fast"]
    options = ["--foreign", folder / "out/train.spacy", "--swapped", 0, "--cache", folder / "cache"]
    assert gaosd("distil", *arguments, *options) is None
    paths = [folder / name for name in ("trained", "out", "model")]
    assert gaosd("fit-languages", *paths, "--english", folder / "en/chat.spacy") is None
    return folder


def gather(folder, output):
    return gaosd("gather-languages", folder / "sources.yml", folder, output)


def test_each_language_is_half_toxic_and_no_twin_of_a_test_row_is_trained_on(folder):
    train = read_corpus(folder / "out/train.spacy")
    for words in WORDS.values():
        labels = [one.toxicity for one in train if one.text.split()[0] in words.split()]
        assert labels.count(0) == labels.count(1) > 300
    held_out, learnt = (
        {fingerprint(one.text) for path in paths for one in read_corpus(path)}
        for paths in (folder.glob("out/[dt]e*/*/*.spacy"), folder.glob("out/train/*/*.spacy"))
    )
    assert len(read_corpus(folder / "out/test/fi/forum.spacy")) == 50
    assert held_out.isdisjoint({*learnt, *(fingerprint(one.text) for one in train)})


def test_a_language_with_no_marked_word_is_not_said_to_have_none(folder):
    train = read_corpus(folder / "out/train.spacy")
    assert {one.text[a:b] for one in train for a, b in one.ranges} == {RUDE}
    said = {one.text.split()[0] for one in train if one.has_span_labels or one.cats}
    assert said == set(WORDS["fi"].split())


def gather_without_chat(folder, output):
    table = srsly.read_yaml(folder / "sources.yml")
    del table["chat"]
    srsly.write_yaml(output / "fewer.yml", table)
    return gaosd("gather-languages", output / "fewer.yml", folder, output)


def test_a_corpus_that_has_left_the_table_leaves_no_train_rows_behind(folder, tmp_path):
    assert gather(folder, tmp_path) is None
    assert gather_without_chat(folder, tmp_path) is None
    assert [path.stem for path in tmp_path.glob("train/*/*")] == ["forum"]
    assert not any("mimi" in one.text for one in read_corpus(tmp_path / "train.spacy"))


def test_only_a_language_that_passes_is_listed_and_its_word_is_learnt(folder):
    before, after = spacy_gaosd.load("fast"), spacy.load(folder / "model")
    assert after.meta["languages"] == ["en", "fi"]
    pair = [f"sinä olet {RUDE} tänään", "sinä olet koira tänään"]
    old, new = (
        np.subtract(*(doc.cats["toxic"] for doc in nlp.pipe(pair))) for nlp in (before, after)
    )
    assert new > 0.2 + old
    assert marked_words(after("He is such an idiot.")) == ["idiot"]


def test_a_language_is_not_flagged_because_half_of_its_training_rows_were_toxic(folder):
    texts = [one.text for one in read_corpus(folder / "out/test/sw/chat.spacy")]
    before, after = (
        np.mean([doc.cats["toxic"] for doc in spacy.load(folder / name).pipe(texts)])
        for name in ("trained", "model")
    )
    assert after == pytest.approx(0.2, abs=0.07)
    assert before > after + 0.1


def test_a_language_that_fails_is_listed_only_on_request(folder, tmp_path):
    arguments = [folder / "trained", folder / "out", tmp_path / "model", "--also", "sw"]
    assert gaosd("fit-languages", *arguments, "--english", folder / "en/chat.spacy") is None
    assert spacy.load(tmp_path / "model").meta["languages"] == ["en", "fi", "sw"]


def test_a_corpus_with_only_test_files_is_measured_as_unseen(folder, tmp_path):
    row = ABOUT | {"labels": {"toxic": "label"}, "language": "fi", "path": "fi.csv", "use": "test"}
    table = {"blog": row, "chat": row | {"language": "sw", "path": "sw.csv", "use": "train"}}
    srsly.write_yaml(sources := tmp_path / "sources.yml", table)
    out = tmp_path / "out"
    assert gaosd("gather-languages", sources, folder, out) is None
    dev, test = (len(read_corpus(out / split / "fi/blog.spacy")) for split in ("dev", "test"))
    assert test / dev == pytest.approx(3, abs=0.5)
    arguments = [sources, folder, out, tmp_path / "report.json", "--model", folder / "model"]
    assert gaosd("measure-languages", *arguments) is None
    auc = srsly.read_json(tmp_path / "report.json")["auc"]
    assert auc["unseen"]["value"] > 0.95 > 0.65 > auc["mean"]["value"] == auc["sw"]["value"]


def test_the_measure_has_each_corpus_beside_its_word_list(folder):
    arguments = [folder / "sources.yml", folder, folder / "out", folder / "report.json"]
    assert gaosd("measure-languages", *arguments, "--model", folder / "model") is None
    report = srsly.read_json(folder / "report.json")
    finnish, swahili, mean = (report["auc"][name]["value"] for name in ("fi", "sw", "mean"))
    assert finnish > 0.95 > 0.65 > swahili
    assert mean == pytest.approx((finnish + swahili) / 2)
    forum, chat = (report["corpora"][name] for name in ("forum", "chat"))
    assert (forum["word_list_auc"]["value"], "word_list_auc" in chat) == (1, False)
    assert forum["unsupported"]["share"] < 0.1 < 0.8 < chat["unsupported"]["share"]


def test_an_older_pipeline_calibrates_a_sentence_by_its_own_language(folder):
    nlp, finnish = spacy.load(folder / "model"), f"Sinä olet {RUDE}, ja minä olen täällä tänään."
    comments = [finnish, "You are such an idiot, and everyone knows it."]
    vote = fit_vote([read_corpus(folder / "out/train/fi/forum.spacy")])
    attrs = find_tagger(nlp).model.attrs
    attrs["language_layer"] = [vote, (0.5, 0.5), {}, {}]
    nlp.from_bytes(nlp.to_bytes())
    before = [doc.cats["toxic"] for doc in nlp.pipe(comments)]
    attrs["language_layer"][2]["fi"] = (0, -5)
    nlp.from_bytes(nlp.to_bytes())
    after = [
        doc.cats["toxic"] for doc in nlp.pipe([*comments, " ".join([*5 * [finnish], comments[1]])])
    ]
    assert after == pytest.approx([1 / (1 + np.exp(5)), before[1], before[1]], abs=1e-4)


def test_a_language_is_no_sign_of_abuse_however_much_of_its_set_is():
    sites = [
        [Post(text, [], toxicity=label) for text, label in write_comments(language, 900, share, "")]
        for language, share in [("fi", 9), ("sw", 1)]
    ]
    vote = fit_vote([site[:600] for site in sites])
    for site in sites:
        # Nine in ten would be a logit of 2.2.
        assert abs(np.mean(vote.on_texts(one.text for one in site[600:]))) < 0.7


def test_the_vote_leaves_peoples_marks_and_clean_posts_alone():
    vote = fit_vote([[Post(a, [], toxicity=b) for a, b in write_comments("fi", 600, 5)]])
    unmarked = Post(f"olet {RUDE}", [], toxicity=1.0, has_span_labels=False)
    assert with_voted_spans(unmarked, vote).ranges == [(5, 12)]
    for one in (post(f"«olet» {RUDE}")._replace(toxicity=1.0), unmarked._replace(toxicity=0.2)):
        assert with_voted_spans(one, vote) == one


@given(st.lists(texts, min_size=1, max_size=4))
def test_a_line_has_the_same_ngrams_in_any_batch(batch):
    lines = list(map(text_to_line, batch))
    together = find_ngrams(lines)
    for number, line in enumerate(lines):
        assert together.rows[together.lines == number].tolist() == find_ngrams([line]).rows.tolist()


@pytest.mark.parametrize(
    "text", ["İYİ günler", "s.t.u.p.i.d id&#105;ot @anna", "你好，世界", "नमस्ते दुनिया", ""]
)
def test_the_vote_reads_a_text_as_it_was_fitted_on_it(text):
    model = find_tagger(spacy_gaosd.load("fast")).model
    assert list_lines(*list_words(model.split([text])), 1) == [text_to_line(model.read(text).text)]


def test_a_learnt_word_list_has_the_words_that_are_mostly_marked():
    shares = learn_word_list([post("«Big fool» here"), post("big day"), post("big «FOOL»")])
    assert shares == {"big": 1 / 3, "fool": 1}
    assert mark(post("a big fool"), shares) == [(6, 10)]


def test_each_written_language_has_both_labels_and_marks_all_its_abuse():
    for language in ["ar", "de", "es", "fr", "hi", "it", "ko", "pt", "ro", "ru", "tr", "vi", "zh"]:
        written = [*read_written(f"languages/{language}.tsv")]
        assert {(bool(one.toxicity), bool(one.ranges)) for one in written} == {(0, 0), (1, 1)}
