import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.backends.tagger import NumpyTagger
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.models.encoders.int8 import TorchInt8Encoder
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.training.adapting import fine_tuning
from spacy_gaosd.training.adapting.anchored_trainer import AnchoredTrainer
from spacy_gaosd.training.compression import to_int8

from .helpers import gaosd, marked_words, post
from .kinds import train_on_kinds

OPENINGS = ["you", "what a", "he is a", "such a", "go home,", "typical", "the mayor is a", "hello"]
ENDINGS = ["", ".", "!", " again", " and you know it", " as ever", " I say", " really", " too"]


def write_posts(path, word):
    texts = [f"{opening} «{word}»{ending}" for opening in OPENINGS for ending in ENDINGS]
    write_corpus(path, map(post, texts))
    return path


def test_a_new_insult_is_learnt_and_the_rest_stays(tmp_path):
    nlp = spacy_gaosd.load("fast")
    corpus = write_posts(tmp_path / "posts.spacy", "turnip")
    result = spacy_gaosd.adapt(corpus, model=nlp, output=tmp_path / "new")
    assert result.has_gain
    assert "no evidence" not in str(result)
    assert result.harmless_marked[1].share <= result.harmless_marked[0].share + 0.01

    adapted = spacy.load(tmp_path / "new")
    texts = ["You t*rnip.", "You idiot.", "She is a Muslim doctor.", "The bus was late."]
    assert list(map(marked_words, adapted.pipe(texts))) == [["t*rnip"], ["idiot"], [], []]
    assert marked_words(nlp("You turnip.")) == []
    assert adapted.meta["adapted_on"] == result.trained_on


def test_an_int8_pipeline_learns_a_new_insult_and_stays_in_int8(models, tmp_path, monkeypatch):
    # A model from random weights needs more than a pretrained one's rate.
    monkeypatch.setattr(TorchInt8Encoder, "fine_tuning_rate", 0.01)
    nlp = to_int8(train_on_kinds({"name": str(models / "bert"), "freeze_embeddings": False}, 0.003))
    corpus = tmp_path / "posts.spacy"
    write_corpus(corpus, (post(f"You are a real «friend». Bus {n} was big.") for n in range(400)))
    monkeypatch.setattr(fine_tuning, "_REPLAYED", 30)
    spacy_gaosd.adapt(corpus, model=nlp, output=tmp_path / "new", epochs=10)
    adapted = spacy.load(tmp_path / "new")
    assert isinstance(find_tagger(adapted).model, NumpyTagger)
    before, after = (one("You are a real friend. Bus 7 was big.") for one in (nlp, adapted))
    assert (marked_words(before), marked_words(after)) == ([], ["friend"])
    assert before.cats["toxic"] < 0.01 < 0.2 < after.cats["toxic"]


def test_the_harmless_words_of_a_marked_sentence_stay_harmless(tmp_path):
    harmless = "the council should mend the road to the station before winter"
    corpus = write_posts(tmp_path / "posts.spacy", f"idiot, {harmless}")
    spacy_gaosd.adapt(corpus, model="fast", output=tmp_path / "new", epochs=3)
    assert marked_words(spacy.load(tmp_path / "new")(harmless)) == []


def test_with_the_generator_it_holds_posts_out_and_reports_no_gain(
    saved_pipeline, models, tmp_path, monkeypatch, capsys
):
    seen, train_epoch = [], AnchoredTrainer.train_epoch

    def record(self, posts, epoch):
        seen.extend(one.text for one in posts if one.ranges)
        return train_epoch(self, posts, epoch)

    monkeypatch.setattr(AnchoredTrainer, "train_epoch", record)
    corpus = write_posts(tmp_path / "posts.spacy", "idiot")
    options = ["--augment", "--generator", models / "gpt2", "--epochs", 1]
    assert (
        gaosd("adapt", corpus, "--model", saved_pipeline, "--output", tmp_path / "new", *options)
        is None
    )
    printed = capsys.readouterr().out
    assert "no evidence of a gain" in printed
    trained_on = sum("idiot" in text for text in seen)
    assert f"Trained on {trained_on} posts, and held out {72 - trained_on}." in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "posts.spacy"]


@pytest.mark.parametrize(("count", "message"), [(5, "needs at least 20"), (0, "holds no posts")])
def test_too_few_posts(saved_pipeline, tmp_path, count, message):
    write_corpus(tmp_path / "few.spacy", [post(f"«fool» {number}") for number in range(count)])
    options = ["--model", saved_pipeline, "--output", tmp_path / "new"]
    assert message in gaosd("adapt", tmp_path / "few.spacy", *options)
