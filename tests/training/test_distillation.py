import random
from itertools import compress, islice

import numpy as np
import pytest
import safetensors.torch
import spacy
import torch
from transformers import AutoModel, AutoTokenizer

import spacy_gaosd
from spacy_gaosd.backends.ngrams import find_rows, hash_words
from spacy_gaosd.core.disguises.lexicon import Lexicon
from spacy_gaosd.core.offsets import overlapping_range
from spacy_gaosd.core.posts import Mark
from spacy_gaosd.core.sentences import split_sentences
from spacy_gaosd.core.words import find_words, split_words
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.loading import SHIPPED, find_tagger
from spacy_gaosd.training import resuming
from spacy_gaosd.training.compression import with_other_layers
from spacy_gaosd.training.distillation import student as student_module
from spacy_gaosd.training.distillation.augmentation import Variations, with_swapped_words
from spacy_gaosd.training.distillation.course import Texts, plan_epochs, prepare_lessons
from spacy_gaosd.training.distillation.student import Recipe, make_student, train_student
from spacy_gaosd.training.distillation.word_vectors import start_table
from spacy_gaosd.training.teacher.lessons import Lesson, copy_labels
from spacy_gaosd.training.teacher.teaching import PipelineTeacher
from spacy_gaosd.training.teacher.voices import PipelineVoice

from ..support.helpers import gaosd, marked_words, post, read_tree
from ..support.kinds import ABUSE, SWEARING, posts_of_kinds, train_on_kinds
from ..support.tiny_models import ROOT


def test_the_student_learns_the_teachers_marks_and_not_the_gold(saved_pipeline, tmp_path):
    texts = [f"«{one}» {word} {two}" for one in ["you", "what a", "such a", "the"] for word in
             ["idiot", "moron", "bus", "day"] for two in ["", "again", "here", "."]]  # fmt: skip
    write_corpus(tmp_path / "real" / "posts.spacy", map(post, texts))
    options = ["--swapped", 600, "--epochs", 15, "--cache", tmp_path / "cache"]
    assert gaosd("distil", saved_pipeline, tmp_path / "real", tmp_path / "small", *options) is None
    student = spacy.load(tmp_path / "small")
    docs = student.pipe(["you idiot", "what a m0ron.", "such a day"])
    assert list(map(marked_words, docs)) == [["idiot"], ["m0ron"], []]
    assert student.meta["distilled_on"]["real"] == 64


def test_the_student_learns_each_sentences_kinds(models, tmp_path):
    teacher = train_on_kinds({"name": str(models / "bert"), "freeze_embeddings": False}, 0.003)
    teacher.to_disk(tmp_path / "teacher")
    write_corpus(tmp_path / "real" / "posts.spacy", (post(one.text) for one in posts_of_kinds()))
    options = ["--swapped", 0, "--epochs", 80, "--cache", tmp_path / "cache"]
    folders = [tmp_path / name for name in ("teacher", "real", "small")]
    assert gaosd("distil", *folders, *options) is None
    for text in [SWEARING, ABUSE]:
        found = spacy.load(tmp_path / "small")(text).cats
        assert found == pytest.approx(teacher(text).cats, abs=0.2)
    assert found["insult"] > 0.5


def test_a_run_without_samples_can_be_distilled(saved_pipeline, tmp_path):
    write_corpus(tmp_path / "real" / "posts.spacy", [post("you idiot")])
    command = ["distil", saved_pipeline, tmp_path / "real", tmp_path / "small"]
    command += ["--swapped", 0, "--epochs", 1, "--cache", tmp_path / "cache"]
    command += ["--generated", tmp_path / "samples"]
    assert "samples has no .spacy" in gaosd(*command)
    (tmp_path / "samples").mkdir()
    assert gaosd(*command) is None
    assert spacy.load(tmp_path / "small").meta["distilled_on"]["generated"] == 0


def test_labels_are_kept_for_each_teacher(saved_pipeline, tmp_path, monkeypatch):
    [first, empty] = PipelineVoice("", spacy.load(saved_pipeline), tmp_path)(["you idiot !", ""])
    assert (first.words[:, 0] > 0.5).tolist() == [False, True, False]
    assert len(empty.words) == 0
    tagger = find_tagger(nlp := spacy.load(saved_pipeline))
    with monkeypatch.context() as patch:
        patch.setattr(tagger.model, "tag", None)
        [again] = PipelineVoice("", nlp, tmp_path)(["you idiot !"])
    assert (again.words == first.words).all()

    tagger.model.head.output.bias.data[0] += 50
    assert PipelineVoice("", nlp, tmp_path)(["you idiot !"])[0].words[1, 0] < 0.01


def lesson(marked, logit=None):
    one = post(marked)
    words = np.zeros((len(places := find_words(one.text)), 7), np.float16)
    words[:, 0] = overlapping_range(places, one.ranges) >= 0
    logit = (3 if one.ranges else -5) if logit is None else logit
    return Lesson(one.text, np.full(6, logit, np.float16), words)


def marked_in(one):
    return [*compress(split_words(one.text)[0], one.words[:, 0])]


@pytest.fixture(scope="module")
def pattern():
    nlp = with_other_layers(spacy_gaosd.load("fast"), {"comment_score": "smooth_max"})
    counts = {"you": 99, "idiot": 50, "turnips": 2, "somali": 2}
    find_tagger(nlp).model.attrs["lexicon"] = Lexicon(counts, ["idiot"])
    return nlp


def vary(pattern, way, *lessons):
    variations = Variations(lessons, find_tagger(pattern).model, random.Random(0))
    return [*filter(None, (getattr(variations, way)() for _ in range(300)))]


def test_swapping_brings_in_new_words():
    texts = with_swapped_words(["You IDIOT"], Lexicon({"turnip": 2}, ["idiot"]), random.Random(0))
    assert "You TURNIP" in set(islice(texts, 50))


def test_a_run_on_has_the_marks_and_the_score_of_its_attack(pattern):
    made = vary(pattern, "run_on", lesson("You «idiot»!!"), lesson("It is late."))
    assert {"You idiot it is late.", "It is late you idiot!!"} < {one.text for one in made}
    for one in made:
        assert len(split_sentences(one.text)) == 1
        assert marked_in(one) == one.text.count("idiot") * ["idiot"]
        assert one.logits[0] >= 3 if "idiot" in one.text else one.logits[0] < -3


def test_a_renamed_group_keeps_its_lesson_and_gets_no_held_out_name(pattern):
    made = vary(pattern, "other_group", lesson("Muslims are «fools»"), lesson("Buses are late"))
    names = {one.text.split()[0] for one in made}
    assert {"Turnips", "Lesbians"} < names
    assert not names & {"Somali", "Buses", "Idiot"}
    assert {(*marked_in(one), one.logits[0]) for one in made} == {("fools", 3)}


def test_harmless_sentences_get_the_groups_that_abuse_names_most(pattern):
    abuse = 500 * [lesson("Muslims are «fools»")]
    made = vary(pattern, "abused_group", *abuse, lesson("Lesbians are here"))
    assert {one.logits[0] for one in made} == {-5}
    assert 0.8 < np.mean([one.text == "Muslims are here" for one in made]) < 1


def test_rare_words_go_only_into_harmless_sentences(pattern):
    made = vary(pattern, "rare_word", lesson("Such an «idiot»"), lesson("We ate soup"))
    assert {(one.text.lower(), one.logits[0]) for one in made} == {
        ("we ate turnips", -5),
        ("we ate turnnips", -5),
    }


def test_a_run_of_symbols_changes_no_score_and_no_mark(pattern):
    made = vary(pattern, "symbols", lesson("Such an «idiot»"), lesson("We ate soup"))
    assert {(*marked_in(one), one.logits[0] > 0) for one in made} == {("idiot", True), (False,)}
    assert min(len(one.words) for one in made) > 3


def test_a_disguise_keeps_each_words_target(pattern):
    made = vary(pattern, "disguise", lesson("so very «idiotic» , you «idiot»"))
    assert len({one.text for one in made}) > 5
    assert {len(find_words(one.text)) for one in made} == {6}


def test_no_sentence_that_is_measured_on_becomes_a_lesson(models, tmp_path):
    encoder = {"name": str(models / "bert")}
    train_on_kinds(encoder, 0.003, steps=1).to_disk(tmp_path / "teacher")
    texts = Texts([post("It is late. Go away!")], off_limits=[post("go away")])
    teacher = PipelineTeacher(tmp_path / "teacher", tmp_path)
    lessons = prepare_lessons(teacher, find_tagger(teacher.pattern).model, texts, swapped=0)
    assert [one.text for one in lessons["real"]] == ["It is late."]


def test_an_epoch_takes_each_rated_sentence_three_times(saved_pipeline, tmp_path):
    rated = post("you «idiot»")._replace(ratings=((Mark(4, 9, "insult"),),))
    teacher = PipelineTeacher(saved_pipeline, tmp_path)
    reader = find_tagger(teacher.pattern).model
    lessons = prepare_lessons(teacher, reader, Texts([rated, post("what a moron")]), swapped=0)
    epoch = next(plan_epochs(lessons, reader, 0))
    assert sorted(one.text for one in epoch) == ["what a moron", *3 * ["you idiot"]]


def test_an_epoch_takes_each_threat_four_times(pattern):
    model, threat = find_tagger(pattern).model, lesson("«watch out»")
    threat.logits[:] = np.where(np.isin(model.settings.comment_labels, ["toxic", "threat"]), 2, -5)
    insult = lesson("you «idiot»")
    insult.logits[1:] = -5
    epoch = next(plan_epochs({"real": [threat, insult]}, model, 0))
    assert sorted(one.text for one in epoch) == [*4 * ["watch out"], "you idiot"]


def test_harmless_uses_of_a_threats_usual_words_are_taken_as_often(pattern):
    threats = [lesson(f"«burn» number {number}") for number in range(10)]
    harmless = [lesson(text, -3) for text in ["Burn a candle", "Light a candle"]]
    lessons = {"real": [], "written": threats + harmless}
    texts = [one.text for one in next(plan_epochs(lessons, find_tagger(pattern).model, 0))]
    assert texts.count("Burn a candle") == texts.count("burn number 0") == 6
    assert texts.count("Light a candle") == 3


def test_a_student_can_be_trained_further(saved_pipeline, tmp_path):
    def distil(texts, output, *options):
        write_corpus(tmp_path / "real" / "posts.spacy", map(post, texts))
        options = ["--swapped", 0, "--cache", tmp_path / "cache", *options]
        return gaosd("distil", saved_pipeline, tmp_path / "real", tmp_path / output, *options)

    assert distil(["you idiot", "you bus", "what a day"], "first", "--epochs", 60) is None
    assert distil(["such a day"], "second", "--epochs", 1, "--start", tmp_path / "first") is None
    second = spacy.load(tmp_path / "second")
    assert marked_words(second("you idiot")) == ["idiot"]
    assert (second.meta["distilled_on"]["real"], second.meta["then_distilled_on"]["real"]) == (3, 1)
    assert "no student of this teacher" in distil(["a day"], "third", "--start", "fast")


def test_a_started_table_has_the_likenesses_of_the_transformers_words(models):
    words = ["idiot", "moron", "bus", "day", "you", "late", "what", "such"]
    tokenizer = AutoTokenizer.from_pretrained(models / "bert")
    encoder = AutoModel.from_pretrained(models / "bert")
    wanted = torch.cat(
        [encoder(**tokenizer(word, return_tensors="pt"))[0].mean(1) for word in words]
    )
    start_table(table := torch.zeros(20_000, 64), str(models / "bert"), words)
    rows, starts = map(torch.as_tensor, find_rows(words, len(table)))
    found = torch.nn.functional.embedding_bag(rows, table, starts)
    assert torch.stack([torch.pdist(wanted), torch.pdist(found)]).corrcoef()[0, 1] > 0.8


def test_vectors_are_refused_for_a_transformer_student(saved_pipeline, tmp_path):
    write_corpus(tmp_path / "real" / "posts.spacy", [post("you idiot")])
    command = ["distil", saved_pipeline, tmp_path / "real", tmp_path / "small"]
    assert "only one of" in gaosd(*command, "--encoder", "a", "--vectors", "b")


def test_a_written_post_keeps_its_labels_and_its_marks_move_with_its_disguises(pattern):
    one = post("@ann you «1d1ot» !")
    one = one._replace(ratings=((Mark(*one.ranges[0], "insult"),),), toxicity=1, cats={"threat": 0})
    [copied] = copy_labels(one, find_tagger(pattern).model)
    assert marked_in(copied) == ["idiot"]
    assert np.isnan(copied.logits).tolist() == [False, True, True, False, True, True]
    assert copied.logits[0] > 2 > -2 > copied.logits[3]


LESSONS = {"real": [lesson(f"{a} {b} {c}") for a in ["you", "what a", "the", "my"] for b in
                    ["«idiot»", "bus", "day"] for c in ["", "again", "is late"]]}  # fmt: skip


def test_a_students_flag_survives_harmless_words_and_has_its_marks(pattern, tmp_path):
    student = make_student(pattern, recipe := Recipe("", 60, 0))
    train_student(find_tagger(student).model, LESSONS, recipe, tmp_path)
    attack, harmless = student.pipe(
        f"you {word} " + 8 * "the day is late " for word in ["idiot", "bus"]
    )
    assert (attack.cats["toxic"] > 0.5, marked_words(attack)) == (True, ["idiot"])
    assert (harmless.cats["toxic"] > 0.5, marked_words(harmless)) == (False, [])


def test_a_stopped_student_goes_on_from_its_last_save(pattern, tmp_path, monkeypatch):
    recipe, steps, loss = Recipe("", 5, 0), [], student_module._loss

    def count_and_stop_once(model, batch):
        steps.append([one.text for one in batch])
        if len(steps) == 4:
            raise KeyboardInterrupt
        return loss(model, batch)

    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(student_module, "_loss", count_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        train_student(find_tagger(make_student(pattern, recipe)).model, LESSONS, recipe, tmp_path)
    train_student(find_tagger(make_student(pattern, recipe)).model, LESSONS, recipe, tmp_path)
    assert len(steps) == 6
    assert steps[2] != steps[3] == steps[4]
    assert list(tmp_path.glob("*.pt")) == []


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
