"""From three tiny models to a mix, its lessons, a student and the loop's trial."""

import shutil
from itertools import product

import numpy as np
import pytest
import spacy
import srsly
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import KINDS, Mark, Post, labelled_comment
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.training.teacher.label_files import read_labels, write_labels
from spacy_gaosd.training.teacher.lessons import Lesson
from spacy_gaosd.training.teacher.teaching import MixedTeacher

from ..support.helpers import gaosd, marked_words, post
from ..support.kinds import ABUSE, NGRAMS, SWEARING, posts_of_kinds, train_on_kinds

LABELS = ["toxic", *KINDS]
HEADS = [f"forum/{label}" for label in LABELS]


def from_forum(one):
    shares = [one.toxicity, *map(one.cats.get, KINDS)]
    return one._replace(cats=dict(zip(HEADS, shares, strict=True)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models, kinds_pipeline, corpora):
    folder, posts = tmp_path_factory.mktemp("mixed"), [*map(from_forum, posts_of_kinds())]
    heads = train_on_kinds(NGRAMS, 0.02, posts=posts, comment_labels=["toxic", *HEADS])
    heads.to_disk(folder / "heads")
    classifier = AutoModelForSequenceClassification.from_pretrained(
        models / "bert", id2label={0: "toxic"}
    )
    classifier.classifier.bias.data[0] = -4
    classifier.save_pretrained(folder / "detoxify")
    AutoTokenizer.from_pretrained(models / "bert").save_pretrained(folder / "detoxify")

    sites = shutil.copytree(corpora, folder / "corpus") / "sites"
    write_corpus(sites / "dev" / "forum.spacy", 10 * posts)
    write_corpus(sites / "train" / "posts.spacy", posts)
    write_corpus(sites / "off-limits.spacy", [post("Never this")])
    write_corpus(sites.parent / "held-out.spacy", posts)
    table = {label: {"forum": [head]} for label, head in zip(LABELS, HEADS, strict=True)}
    srsly.write_yaml(folder / "mix.yml", table)
    srsly.write_yaml(folder / "sources.yml", {})
    paths = [folder / name for name in ("heads", "mix.yml", "sources.yml", "", sites, "weak.json")]
    earlier = spacy.load(kinds_pipeline)
    earlier.meta["training_data"] = {"train": len(posts)}
    earlier.to_disk(folder / "earlier")
    members = ["--earlier", folder / "earlier", "--detoxify", folder / "detoxify"]
    assert gaosd("fit-teacher", *paths, *members) is None
    # The earlier pipeline makes no mistake on these posts, so nothing can beat it.
    srsly.write_json(
        folder / "mix.json", srsly.read_json(folder / "weak.json") | {"is_ready": True}
    )
    return folder


@pytest.fixture(scope="module")
def teacher(folder):
    return MixedTeacher(folder / "mix.json")


def distil(folder, mix, *options):
    paths = [folder / name for name in (mix, "corpus/sites/train", "student")]
    options = [*options, "--swapped", 0, "--epochs", 60, "--cache", folder / "cache"]
    return gaosd("distil", *paths, *options)


def test_a_mix_that_is_no_better_than_the_earlier_pipeline_teaches_nothing(folder):
    assert "is not enough better" in distil(folder, "weak.json")


def test_a_student_learns_the_mixs_flag_marks_and_kinds(folder):
    assert distil(folder, "mix.json") is None
    # That would count the earlier pipeline's posts.
    assert "training_data" not in srsly.read_json(folder / "student" / "meta.json")
    abuse, swearing, clean = spacy.load(folder / "student").pipe(
        [ABUSE, SWEARING, "Bus 7 was new."]
    )
    assert [doc.spans["toxic"].attrs["flagged"] for doc in (abuse, clean)] == [True, False]
    assert "idiot" in " ".join(marked_words(abuse))
    assert (marked_words(swearing), swearing.spans["toxic"].attrs["types"]) == (
        ["damn"],
        ["profanity"],
    )


def test_a_student_learns_another_language_from_labels_with_no_marked_words(folder):
    frames = [f"{who} {{}} {when}" for who in ["olet", "hän on", "se on"] for when in ["nyt", "ja"]]
    words = {"zorblat": 1.0, "koira": 0.0, "talo": 0.0}
    posts = [labelled_comment(one.format(word), words[word]) for one in frames for word in words]
    write_corpus(folder / "foreign.spacy", 5 * posts)
    assert distil(folder, "mix.json", "--foreign", folder / "foreign.spacy") is None
    student = spacy.load(folder / "student")
    docs = [*student.pipe(["olet zorblat", "olet koira", ABUSE])]
    assert [doc.spans["toxic"].attrs["flagged"] for doc in docs] == [True, False, True]
    assert "zorblat" in " ".join(marked_words(docs[0]))
    assert student.lang == "xx"


def test_peoples_label_moves_only_the_worst_sentence_up_and_every_one_down(teacher):
    def scores(text, **cats):
        return np.array([one.logits[0] for one in teacher.teach([Post(text, [], cats=cats)])])

    mild, rude = "Bus 7 was new. The big bus is late.", f"{ABUSE} {SWEARING}"
    raised = scores(mild, **{"forum/toxic": 1}) - scores(mild, **{"forum/toxic": 0})
    assert np.sort(raised) == pytest.approx([0, 2], abs=0.3)
    assert scores(rude, **{"forum/toxic": 0}).max() < scores(rude, **{"forum/toxic": 1}).max() - 1.5


def test_a_full_panel_of_raters_has_most_of_the_say_in_the_marks(teacher):
    ratings = 3 * ((Mark(4, 8, "insult"),),)
    [rated], [plain] = (
        teacher.teach([Post("The real bus is late.", [], v)]) for v in (ratings, ())
    )
    assert rated.words[1, 0] > 0.75 > 0.1 > plain.words[1, 0]


def test_a_mild_mark_is_raised_only_where_a_toxic_sentence_swears(teacher, monkeypatch):
    def lesson(text, toxic, profanity):
        return Lesson(text, np.array([toxic, -9, profanity, -9, -9, -9]), np.full((1, 7), 0.5))

    saved = [lesson("swears", 9, 9), lesson("insults", 9, -9), lesson("cheers", -2, 9)]
    monkeypatch.setattr(teacher, "_recall", lambda _: saved)
    marks = [one.words[0, 0] for one in teacher.teach([Post("any", [])])]
    assert marks == pytest.approx([0.79, 0.5, 0.5], abs=0.01)


def test_each_kind_is_taught_under_its_own_name_in_any_order(folder, teacher, tmp_path):
    earlier = shutil.copytree(folder / "earlier", tmp_path / "earlier")
    config = spacy.util.load_config(earlier / "config.cfg")
    config["components"]["toxic_spancat"]["model"]["comment_labels"] = ["toxic", *KINDS[::-1]]
    config.to_disk(earlier / "config.cfg")
    mix = srsly.read_json(folder / "mix.json")
    mix["members"]["earlier"] = str(earlier)
    srsly.write_json(folder / "reversed.json", mix)

    posts = [Post(SWEARING, [])]
    [usual], [other] = teacher.teach(posts), MixedTeacher(folder / "reversed.json").teach(posts)
    assert KINDS[usual.logits[1:].argmax()] == KINDS[::-1][other.logits[1:].argmax()] == "profanity"


def test_saved_labels_teach_without_the_large_models(folder, teacher, tmp_path):
    posts = [Post(f"{ABUSE} {SWEARING}", []), Post("", []), Post("Bus 7 was new.", [])]
    taught = teacher.teach(posts)
    mix = srsly.read_json(folder / "mix.json")
    mix["members"] |= {"heads": str(tmp_path / "gone"), "detoxify": str(tmp_path / "gone")}
    srsly.write_json(tmp_path / "mix.json", mix)
    shutil.copytree(folder / "labels", tmp_path / "labels")
    np.testing.assert_equal(MixedTeacher(tmp_path / "mix.json").teach(posts), taught)

    mix["mixes"]["toxic"]["shifts"]["forum"] += 1
    srsly.write_json(tmp_path / "mix.json", mix)
    with pytest.raises(InputError, match=r"no saved labels.*gone"):
        MixedTeacher(tmp_path / "mix.json").teach(posts)


def test_a_file_of_labels_keeps_each_target_to_within_its_step(tmp_path):
    rng, texts = np.random.default_rng(0), ["one", "two words", "and three more"]
    lessons = [
        Lesson(text, rng.uniform(-12, 12, 6), rng.uniform(0.02, 1, (len(text.split()), 7)))
        for text in texts
    ]
    write_labels(tmp_path / "labels.npz", lessons)
    for read, written in zip(read_labels(tmp_path / "labels.npz", texts), lessons, strict=True):
        assert read.text == written.text
        assert read.logits == pytest.approx(written.logits, abs=0.06)
        assert read.words[:, 0] == pytest.approx(written.words[:, 0], abs=0.013)
        assert read.words[:, 1:] == pytest.approx(written.words[:, 1:], abs=0.063)


def test_as_a_judge_it_marks_the_text_as_it_was_written(teacher):
    [result] = teacher.analyze(["@ann The d4mn bus is late."])
    assert (result.is_flagged, result.masked) == (True, "@ann The **** bus is late.")


def test_the_trial_adds_as_many_sentences_of_each_kind(folder, configs, models, capsys):
    words = product(["The", "A", "My", "One"], ["damn", "big", "new"], ["bus", "friend", "day"])
    posts = [post(f"{' '.join(own)} {end}.") for own in words for end in ["is late", "was real"]]
    write_corpus(folder / "corpus" / "sites" / "train" / "more.spacy", posts)
    tiny = spacy.util.load_config(configs / "profiles" / "tiny.cfg")
    tiny["dual"]["reward"] = {"@misc": "spacy-gaosd.DisagreementReward.v1", "steps": 2}
    own = shutil.copytree(configs, folder / "configs")
    tiny.to_disk(own / "profiles" / "tiny.cfg")
    options = ["--corpus", folder / "corpus", "--results", folder / "results", "--profile", "tiny"]
    options += ["--encoder", "", "--generator", models / "gpt2", "--posts", 50, "--added", 20]
    options += ["--table", folder / "mix.yml", "--output", folder / "trial"]
    assert (
        gaosd("try-loop", own / "tagger.cfg", folder / "mix.json", *options, "--seeds", 1) is None
    )
    record = srsly.read_json(folder / "results" / "trial" / "seed0.json")
    assert [*record["scores"]] == ["nothing", "real", "unrewarded", "rewarded"]
    assert 0 < record["added"] <= 20
    assert "over real: +0.0" in capsys.readouterr().out
