"""The loop with a judge: its labels, the reward for disagreeing with it, and the finds."""

import json

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_gaosd import audit, load
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import kind_of, labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.pipeline.loading import with_phrases
from spacy_gaosd.registry import make_disagreement_reward
from spacy_gaosd.training.batches import counted_batches
from spacy_gaosd.training.gaosd import augmenter
from spacy_gaosd.training.gaosd.codec import SteeredCodec
from spacy_gaosd.training.gaosd.filtering import SampleFilter
from spacy_gaosd.training.gaosd.fine_tuning import fine_tune
from spacy_gaosd.training.gaosd.generator import Generator, load_pretrained, sample
from spacy_gaosd.training.gaosd.judge import Judge, Witness
from spacy_gaosd.training.gaosd.lessons import judged_sentences
from spacy_gaosd.training.gaosd.steering import KindMix
from spacy_gaosd.training.settings import GeneratorSettings, JudgeSettings

from ..support.helpers import gaosd, on_cpu, post, read_history, results

JUDGED = ["--dual.judge.models", '["fast"]', "--dual.batches", 9]
HUNTING = [*JUDGED, "--dual.reward.@misc", "spacy-gaosd.DisagreementReward.v1"]
HUNTING += ["--dual.reward.steps", 2, "--dual.reinforce_rate", 0.0002]
# A tagger that learns faster makes no mistake in the last epoch, which leaves nothing to reward.
HUNTING += ["--training.optimizer.learn_rate", 0.002]


@pytest.fixture(scope="module")
def judge():
    return Judge(JudgeSettings(models=["fast"]))


@pytest.fixture(scope="module")
def tagger(saved_pipeline):
    """It knows "idiot" as an insult, and not "fool"."""
    return spacy.load(saved_pipeline).get_pipe("toxic_spancat")


@pytest.fixture
def steered(models):
    settings = GeneratorSettings(name=str(models / "gpt2"), epochs=150, learn_rate=0.01)
    return *load_pretrained(settings, SteeredCodec), settings


def test_the_judge_gives_spans_and_kinds(judge):
    rude, polite = judge(["You are an idiot.", "The bus was late."])
    assert (rude.ranges, kind_of(rude)) == ([(11, 16)], "insult")
    assert (polite.ranges, kind_of(polite)) == ([], "harmless")


def test_a_text_has_no_label_unless_every_judge_is_sure(tmp_path):
    with_phrases(load("fast"), ["idiot"], []).to_disk(tmp_path)
    texts = ["You are an idiot.", "You are a moron."]
    disputed, agreed = Judge(JudgeSettings(models=["fast", str(tmp_path)]))(texts)
    assert disputed is None
    assert agreed.ranges
    assert Judge(JudgeSettings(models=["fast"], toxic_from=1))(texts) == [None, None]


def test_the_generator_writes_the_kind_that_it_is_asked_for(steered):
    body, codec, settings = steered
    lessons = [post("the bus was late"), post("you «idiot»")._replace(cats={"insult": 1})]
    sequences = list(map(codec.encode, lessons))
    torch.manual_seed(0)
    generator = Generator(body, codec, [], settings)
    fine_tune(generator, sequences)
    for lesson in lessons:
        drawn = sample(generator, 9, {codec.ask_for(kind_of(lesson)): 1})
        assert {codec.decode(ids).text for ids in drawn} == {lesson.text}
    # The prompt was not drawn, so it has no part in a sample's probability.
    assert generator.log_probabilities(sequences).exp().min() > 0.9


@pytest.mark.parametrize("word", ["You", "zygomatic", "café", "bus"])
def test_a_word_is_traced_to_the_pieces_that_wrote_it(steered, word):
    codec, text = steered[1], "You zygomatic café bus"
    ids, place = codec.encode(post(text)), text.index(word)
    start, stop = codec.find_pieces(ids, (place, place + len(word)))
    assert codec.decode([ids[0], *ids[start:stop], codec.end_id]).text == word


def test_only_the_pieces_from_a_start_count_towards_a_probability(steered):
    body, codec, settings = steered
    generator, ids = Generator(body, codec, [], settings), codec.encode(post("the bus was late"))
    whole, context, rest = generator.log_probabilities([ids, ids[:3], ids], starts=[1, 1, 3])
    assert (context + rest).item() == pytest.approx(whole.item(), rel=1e-3)
    assert max(context, rest) < 0


def test_the_kinds_that_earn_are_asked_for_more_until_they_stop():
    mix = KindMix([7, 7, 7, 9])
    assert mix.weights == {7: 3, 9: 1}
    advantages = mix.learn(20 * [7] + [9, 9], 20 * [0.0] + [3.0, 1.0])
    assert advantages == 20 * [0] + [2, -2]
    assert mix.weights[9] > 10 * mix.weights[7] > 0
    for _ in range(20):
        mix.learn(10 * [7, 9], 10 * [1.0, 0.0])
    assert mix.weights[7] > 10 * mix.weights[9] > 0


def test_the_filter_keeps_harmless_samples_and_drops_what_the_judge_calls_sexual(steered):
    codec = steered[1]
    labels = {
        "fine": labelled_comment("fine", 0),
        "odd": None,
        "coy": post("«coy»")._replace(cats={"sexual": 0.6}),
    }
    keep = SampleFilter(codec, originals=[], held_out=[], judge=lambda own: [*map(labels.get, own)])
    drawn = [codec.encode(post(text)) for text in labels]
    kept, dropped = keep(drawn)
    assert [one.post for one in kept] == [labels["fine"]]
    assert (dropped["unsure"], dropped["sexual"]) == (1, 1)
    assert keep(drawn, kept)[1]["duplicate"] == 1


def test_no_sentence_of_a_sexual_post_is_a_lesson(steered, judge):
    posts = [post("The bus was late. You «idiot»."), post("It is porn. The day was long.")]
    lessons = judged_sentences(posts, steered[1], 99, judge)
    texts = [steered[1].decode(ids).text for ids in lessons.sequences]
    assert texts == ["The bus was late.", "You idiot."]


def test_mistakes_are_rewarded_both_ways(tagger):
    samples = list(
        map(post, ["the «bus» was late", "you idiot", "you «idiot»", "the bus was late"])
    )
    rewards = make_disagreement_reward(0)(tagger, [], samples)
    assert [value > 0 for value in rewards.per_sample] == [True, True, False, False]
    # An insult that was caught is to be made less likely. A harmless text has no such word.
    assert rewards.earned_by == [(4, 7), (4, 9), (4, 9), None]


def test_a_word_earns_less_the_more_it_has_been_written(tagger):
    samples = [post("the «bus» was here"), post("the day was «late»")]
    earlier = 8 * [post("A Bus.")]
    plain, weighed = (
        make_disagreement_reward(weight)(tagger, earlier, samples).per_sample for weight in (0, 0.5)
    )
    assert weighed[1] / weighed[0] == pytest.approx(3 * plain[1] / plain[0])


def test_the_witness_counts_the_labels_that_it_shares(models, tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(
        models / "bert", id2label={0: "toxic", 1: "other"}
    )
    torch.nn.init.constant_(model.classifier.bias[:1], 9)
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(models / "bert").save_pretrained(tmp_path)
    posts = [post("you «idiot»"), post("a bus"), post("a day")]
    assert Witness(str(tmp_path)).confirm(posts) == (1, 3)
    with pytest.raises(InputError, match="has no label 'toxic'"):
        Witness(str(models / "bert"))


@on_cpu
def test_a_hunt_trains_on_the_judges_labels_and_logs_its_finds(
    train_command, tmp_path, trained_on, judge
):
    assert gaosd(*train_command(tmp_path / "first", *HUNTING)) is None
    first, *later = read_history(tmp_path / "first")["epochs"]
    assert (first["finds"], first["reward"]) == ({}, None)
    for epoch in later:
        assert epoch["steps"] == 9
        assert epoch["kl"] > 0
        assert epoch["finds"]["missed"] + epoch["finds"]["wrongly_marked"] <= epoch["kept"]
    samples = trained_on[-1][140:]
    assert {bool(one.ranges) for one in samples} == {False, True}
    assert [one.ranges for one in samples] == [o.ranges for o in judge([s.text for s in samples])]

    assert gaosd(*train_command(tmp_path / "again", *HUNTING)) is None
    assert results(tmp_path / "again") == results(tmp_path / "first")


@pytest.mark.parametrize("reward", ["Disagreement", "Paper"])
def test_the_judged_profile_takes_each_reward(train_command, tmp_path, trained_on, reward):
    options = ["--reward", f"spacy-gaosd.{reward}Reward.v1", "--dual.sample_weight", 0.2]
    options += ["--dual.epochs", 2, "--dual.samples", 48, "--generator.epochs", 10]
    options += ["--generator.learn_rate", 0.01, "--generator.freeze_embeddings", "false"]
    assert gaosd(*train_command(tmp_path, *options, profile="judged")) is None
    assert any(epoch["reward"] is not None for epoch in read_history(tmp_path)["epochs"])
    assert {one.weight for one in trained_on[-1][140:]} == {1}


def test_real_comments_can_stand_in_for_the_generator(
    train_command, tmp_path, trained_on, monkeypatch
):
    monkeypatch.delattr(augmenter, "sample")
    write_corpus(tmp_path / "real.spacy", [post("The «bus» was late. Such an utter moron!")])
    options = ["--dual.judge.real", tmp_path / "real.spacy"]
    assert gaosd(*train_command(tmp_path, *JUDGED, *options)) is None
    saved = read_corpus(next(tmp_path.glob("generated/*/epoch-01.spacy")))
    expected = {"The bus was late.": False, "Such an utter moron!": True}
    for posts in (trained_on[0][140:], saved):
        assert {one.text: bool(one.ranges) for one in posts} == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (HUNTING[4:], "needs a judge"),
        (["--dual.judge.witness", "x"], "name at least one pipeline"),
        ([*JUDGED, "--dual.judge.kinds", '["sexual"]'], "dual.judge.kinds"),
        (["--dual.judge.models", '["nowhere"]'], "nowhere"),
    ],
)
def test_a_bad_judge_is_named_before_anything_is_written(train_command, tmp_path, options, message):
    assert message in gaosd(*train_command(tmp_path, *options))
    assert not list(tmp_path.iterdir())


@given(st.lists(st.integers(1, 500), min_size=1, max_size=40), st.integers(1, 50))
def test_counted_batches_are_that_many_and_hold_each_item_once(lengths, count):
    batches = counted_batches(lengths, count)
    assert len(batches) == min(count, len(lengths))
    assert all(batches)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))


def test_the_audit_lists_mistakes_by_kind_and_word(saved_pipeline, tmp_path):
    (tmp_path / "run").mkdir()
    threats = [post(text)._replace(cats={"threat": 1}) for text in ["the «bus»\x1b", "a «Bus» too"]]
    write_corpus(tmp_path / "run" / "1.spacy", [*threats, post("you «idiot»")])
    write_corpus(tmp_path / "run" / "2.spacy", [post("you idiot"), post("the bus was late")])
    options = {"model": saved_pipeline, "terms": ["Welsh"], "words": ["idiot"]}
    report = audit(**options, finds=tmp_path / "run", output=tmp_path / "audit.json")
    saved = json.loads((tmp_path / "audit.json").read_text())["finds"]
    assert {kind: (one["wrong"]["total"], one["words"]) for kind, one in saved.items()} == {
        "threat": (2, {"bus": 2}),
        "other": (1, {}),
        "harmless": (2, {"idiot": 1}),
    }
    assert "Harmless, but marked  50.0%" in str(report)
    assert "\x1b" not in str(report)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no posts"):
        audit(**options, finds=tmp_path / "empty")
