import random
from itertools import islice

import pytest
import safetensors.torch
import spacy
import torch

import spacy_gaosd
from spacy_gaosd.backends.ngrams import hash_words
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.loading import SHIPPED, find_tagger
from spacy_gaosd.training.distillation.augmentation import with_renamed_groups, with_swapped_words
from spacy_gaosd.training.distillation.teacher import SoftLabelled, Teacher

from .helpers import gaosd, marked_words, post, read_tree
from .kinds import ABUSE, SWEARING, posts_of_kinds, train_on_kinds
from .tiny_models import ROOT


def test_the_student_learns_the_teachers_marks_and_not_the_gold(saved_pipeline, tmp_path):
    texts = [f"«{one}» {word} {two}" for one in ["you", "what a", "such a", "the"] for word in
             ["idiot", "moron", "bus", "day"] for two in ["", "again", "here", "."]]  # fmt: skip
    write_corpus(tmp_path / "real" / "posts.spacy", map(post, texts))
    options = ["--swapped", 600, "--disguised", 100, "--epochs", 15, "--cache", tmp_path / "cache"]
    assert gaosd("distil", saved_pipeline, tmp_path / "real", tmp_path / "small", *options) is None
    student = spacy.load(tmp_path / "small")
    docs = student.pipe(["you idiot", "what a m0ron.", "such a day"])
    assert list(map(marked_words, docs)) == [["idiot"], ["m0ron"], []]
    assert student.meta["distilled_on"]["real"] == 64


def test_the_student_learns_each_sentences_kinds(models, tmp_path):
    teacher = train_on_kinds({"name": str(models / "bert"), "freeze_embeddings": False}, 0.003)
    teacher.to_disk(tmp_path / "teacher")
    write_corpus(tmp_path / "real" / "posts.spacy", (post(one.text) for one in posts_of_kinds()))
    options = ["--swapped", 0, "--disguised", 0, "--epochs", 80, "--cache", tmp_path / "cache"]
    folders = [tmp_path / name for name in ("teacher", "real", "small")]
    assert gaosd("distil", *folders, *options) is None
    for text in [SWEARING, ABUSE]:
        found = spacy.load(tmp_path / "small")(text).cats
        assert found == pytest.approx(teacher(text).cats, abs=0.2)
    assert found["insult"] > 0.5


def test_a_run_without_samples_can_be_distilled(saved_pipeline, tmp_path):
    write_corpus(tmp_path / "real" / "posts.spacy", [post("you idiot")])
    command = ["distil", saved_pipeline, tmp_path / "real", tmp_path / "small"]
    command += ["--swapped", 0, "--disguised", 0, "--epochs", 1, "--cache", tmp_path / "cache"]
    command += ["--generated", tmp_path / "samples"]
    assert "samples has no .spacy" in gaosd(*command)
    (tmp_path / "samples").mkdir()
    assert gaosd(*command) is None
    assert spacy.load(tmp_path / "small").meta["distilled_on"]["generated"] == 0


def test_labels_are_kept_for_each_teacher(saved_pipeline, tmp_path, monkeypatch):
    tagger = find_tagger(spacy.load(saved_pipeline))
    [first, empty] = Teacher(tagger, tmp_path).teach(["you idiot !", ""], "")
    assert (first.targets[:, 0] > 0.5).tolist() == [False, True, False]
    assert len(empty.targets) == 0
    tagger = find_tagger(spacy.load(saved_pipeline))
    with monkeypatch.context() as patch:
        patch.setattr(tagger.model, "tag", None)
        again = Teacher(tagger, tmp_path).teach(["you idiot !", ""], "")[0]
    assert (again.targets == first.targets).all()

    tagger.model.head.output.bias.data[0] += 50
    assert Teacher(tagger, tmp_path).teach(["you idiot !", ""], "")[0].targets[1, 0] < 0.01


def test_swapping_brings_in_new_words(saved_pipeline):
    lexicon = find_tagger(spacy.load(saved_pipeline)).model.attrs["lexicon"]
    texts = with_swapped_words(["You IDIOT"], lexicon, ["turnip"], random.Random(0))
    assert "You TURNIP" in set(islice(texts, 50))


def test_a_renamed_group_keeps_its_targets_and_gets_no_held_out_name(saved_pipeline):
    lexicon = find_tagger(spacy.load(saved_pipeline)).model.attrs["lexicon"]
    lessons = [
        SoftLabelled("Muslims are fools", [0, 0, 1], []),
        SoftLabelled("Buses are late", [0, 0, 0], []),
    ]
    names = ["turnips", "somali", "idiot"]
    renamed = with_renamed_groups(lessons, lexicon, names, random.Random(0))
    assert list(islice(renamed, 20)) == 20 * [SoftLabelled("Turnips are fools", [0, 0, 1], [])]
    assert list(with_renamed_groups(lessons[1:], lexicon, names, random.Random(0))) == []


def test_a_words_hashes_depend_on_it_alone():
    alone, _ = hash_words(["Idiot"])
    among, starts = hash_words(["a", "Idiot", "中"])
    assert among[starts[1] : starts[2]].tolist() == alone.tolist()
    # Five trigrams, four 4-grams, three 5-grams, the word twice, and its case.
    assert len(set(alone.tolist())) == 15
    assert len(set(alone.tolist()) - set(hash_words(["IDIOT"])[0].tolist())) == 1


def test_texts_in_a_batch_do_not_see_each_other(real_pipeline):
    nlp, texts = real_pipeline, ["you are a", "pig", "", "farm animals are", "stupid"]
    together = [doc.cats["toxic"] for doc in nlp.pipe(texts)]
    assert together == pytest.approx([nlp(text).cats["toxic"] for text in texts], abs=1e-5)


def test_the_shipped_pipelines_are_small_and_in_safetensors():
    limits = {"accurate": 25e6, "fast": 10e6, "multilingual": 55e6}
    for name, folder in SHIPPED.items():
        assert sum(map(len, read_tree(folder).values())) <= limits[name]
    saved = find_tagger(spacy_gaosd.load("fast")).model.encoder.shims[0].to_bytes()
    weights = safetensors.torch.load(spacy.util.srsly.msgpack_loads(saved)["state"])
    assert weights["table"].dtype == torch.float16


def test_the_readmes_scan_finds_the_insults_of_the_sample(capsys):
    summary = spacy_gaosd.scan(ROOT / "corpus" / "sample.csv")
    assert (summary.rows, summary.with_spans) == (10, 5)
