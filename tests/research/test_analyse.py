import csv

import pytest
import spacy

from spacy_gaosd.core.decoding import AGGREGATIONS
from spacy_gaosd.core.posts import labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.research.analysis.error_analysis import Compared
from spacy_gaosd.research.analysis.vocabulary import count_toxic_words

from ..support.helpers import gaosd, make_examples, make_pipeline, post


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def ruler(tmp_path):
    """A pipeline that has none of our components."""
    nlp = spacy.blank("en")
    patterns = [{"label": "TOXIC", "pattern": [{"LOWER": word}]} for word in ("fool", "trash")]
    nlp.add_pipe("span_ruler", config={"spans_key": "toxic"}).add_patterns(patterns)
    nlp.to_disk(tmp_path / "ruler")
    return tmp_path / "ruler"


def test_errors_counts_words_and_shows_the_worst_posts_as_text(ruler, tmp_path):
    marked = ["A «big fool».", "Trash day, trash bins <script>", "You «fool»", "an «oaf!»"]
    write_corpus(tmp_path / "gold.spacy", [*map(post, marked), labelled_comment("trash", 1.0)])
    assert gaosd("analyse", "errors", tmp_path / "gold.spacy", tmp_path, "--model", ruler) is None
    assert [list(row.values()) for row in read_rows(tmp_path / "errors.csv")] == [
        ["trash", "0", "2", "0"],
        ["big", "0", "0", "1"],
        ["oaf", "0", "0", "1"],
    ]
    page = (tmp_path / "errors.html").read_text(encoding="utf-8")
    assert "3 of 4 differ" in page
    assert "<script>" not in page
    assert page.index("&lt;script&gt;") < page.index('"missed">big </mark><mark class="right">fool')


def test_the_stretches_of_a_post_make_up_its_text():
    assert Compared(1, "abcdef", [(1, 3)], [(2, 5)]).stretches == [
        *[("a", ""), ("b", "false"), ("c", "right"), ("de", "missed"), ("f", "")]
    ]
    assert Compared(1, "", [], []).stretches == []


def test_a_pipeline_without_spans_and_a_corpus_without_gold_are_refused(corpora, tmp_path):
    spacy.blank("en").to_disk(blank := tmp_path / "blank")
    write_corpus(unmarked := tmp_path / "unmarked.spacy", [labelled_comment("fool", 1.0)])
    output = tmp_path / "out"
    message = gaosd("analyse", "errors", corpora / "dev.spacy", output, "--model", blank)
    assert "does not set doc.spans['toxic']" in message
    assert "has no gold spans" in gaosd("analyse", "vocabulary", unmarked, output)
    assert not output.exists()


def test_the_vocabulary_counts_different_words_in_spans(corpora, tmp_path):
    assert count_toxic_words([post("«Fool!» a"), post("«fool» b")]) == {1: 1, 2: 1}
    assert count_toxic_words([post(f"«a{n} b»") for n in range(3)]) == {1: 2, 2: 3, 3: 4}
    assert gaosd("analyse", "vocabulary", corpora / "train.spacy", tmp_path) is None
    assert read_rows(tmp_path / "vocabulary.csv")[-1]["posts"] == "140"
    assert (tmp_path / "vocabulary.png").exists()


def test_each_rules_f1_is_what_spacy_evaluate_gives_with_it(models, corpora, tmp_path):
    nlp, dev = make_pipeline(models / "bert", "piece"), corpora / "dev.spacy"
    nlp.initialize()
    nlp.to_disk(tmp_path / "model")
    assert gaosd("analyse", "decoding", dev, tmp_path, "--model", tmp_path / "model") is None
    [row] = [row for row in read_rows(tmp_path / "decoding.csv") if row["threshold"] == "0.5"]
    assert row["min"] != row["max"]
    for rule in AGGREGATIONS:
        nlp.get_pipe("toxic_spancat").cfg["aggregation"] = rule
        scores = nlp.evaluate(make_examples(nlp, read_corpus(dev)))
        assert float(row[rule]) == pytest.approx(scores["spans_toxic_char_f"], abs=1e-4)
