"""The dual loop with our own reward, its ablations, and the options of the best profile."""

import subprocess
import sys

import pytest
import spacy
import torch
from torch.optim.swa_utils import AveragedModel

from spacy_gaosd.core.posts import Mark, labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.training import run
from spacy_gaosd.training.gaosd import augmenter
from spacy_gaosd.training.gaosd.disagreement import DisagreementReward

from ..support.helpers import gaosd, on_cpu, post, read_history, results
from ..support.tiny_models import ROOT

JUDGED = ["--dual.judge.models", '["fast"]', "--dual.reward.steps", 2]
OUR_REWARD = [*JUDGED, "--dual.reward.@misc", "spacy-gaosd.DisagreementReward.v1"]
GENTLY = [*OUR_REWARD, "--dual.reinforce_rate", 0.0002]
REMOVED = ["--dual.reward.@misc", "spacy-gaosd.PerSampleReward.v1"]
PLAIN = ["--dual.samples", 0]


@pytest.fixture
def judged(monkeypatch):
    """For each call of the reward, the head that it judged with."""
    heads, judge = [], DisagreementReward.__call__

    def record(self, tagger, originals, samples):
        heads.append(tagger.model.head.output.weight.clone())
        return judge(self, tagger, originals, samples)

    monkeypatch.setattr(DisagreementReward, "__call__", record)
    return heads


def test_the_reward_comes_from_the_tagger_as_it_learns(train_command, tmp_path, judged, capsys):
    assert gaosd(*train_command(tmp_path, *GENTLY)) is None
    assert not judged[0].equal(judged[-1])
    assert "KL" in capsys.readouterr().out


def test_the_removed_reward_is_refused_but_a_run_that_had_it_goes_on(
    train_command, tmp_path, monkeypatch, capsys
):
    assert "set dual.reinforce_rate to 0" in gaosd(*train_command(tmp_path, *REMOVED))
    # A run's name is a hash of its settings, and this one stands in for a run with that reward.
    monkeypatch.setattr(run, "name_run", lambda *_: "earlier")
    earlier = ["--dual.epochs", 1, "--dual.frozen_critic", "true"]
    assert gaosd(*train_command(tmp_path, *earlier)) is None
    assert gaosd(*train_command(tmp_path, *REMOVED)) is None
    assert "Resuming with 1 of 3" in capsys.readouterr().out
    assert [one["reward"] for one in read_history(tmp_path)["epochs"]] == 3 * [None]


def test_each_step_has_new_samples_that_the_tagger_has_not_trained_on(
    train_command, tmp_path, trained_on, monkeypatch
):
    events = []

    def record(owner, name):
        function = getattr(owner, name)

        def recorded(*arguments):
            events.append((name, len(trained_on)))
            return function(*arguments)

        monkeypatch.setattr(owner, name, recorded)

    record(augmenter, "sample")
    record(augmenter, "reinforce")
    assert gaosd(*train_command(tmp_path, *GENTLY, "--dual.epochs", 2)) is None
    assert events == [("sample", 0), *2 * [("sample", 1), ("reinforce", 1)]]
    last = read_history(tmp_path)["epochs"][1]
    assert last["kept"] + sum(last["dropped"].values()) == 60
    assert len({one.text for one in trained_on[1][-last["kept"] :]}) == last["kept"]


def test_a_frozen_critic_learns_the_originals_first_and_then_no_more(
    train_command, tmp_path, trained_on, judged
):
    assert gaosd(*train_command(tmp_path, *GENTLY, "--dual.frozen_critic", "true")) is None
    assert list(map(len, trained_on[:3])) == 3 * [140]
    assert len(trained_on) == 6
    assert judged[0].equal(judged[-1])


@on_cpu
def test_without_a_reward_the_generator_stays(train_command, tmp_path, trained_on, monkeypatch):
    monkeypatch.delattr(augmenter, "reinforce")
    assert gaosd(*train_command(tmp_path, "--dual.reinforce_rate", 0)) is None
    epochs = read_history(tmp_path)["epochs"]
    assert [
        len(posts) - one["kept"] for posts, one in zip(trained_on, epochs, strict=True)
    ] == 3 * [140]


@on_cpu
def test_a_killed_run_keeps_its_reference_generator_and_its_critic(train_command, tmp_path):
    options = [*GENTLY, "--dual.frozen_critic", "true"]
    assert gaosd(*train_command(tmp_path / "whole", *options)) is None
    arguments = list(map(str, train_command(tmp_path / "cut", *options)))
    command = [sys.executable, ROOT / "tests/support/killed_run.py", "saving-the-checkpoint"]
    assert subprocess.run([*command, *arguments]).returncode == -9
    assert gaosd(*arguments) is None
    assert results(tmp_path / "cut") == results(tmp_path / "whole")


def test_a_collapse_stops_the_run_and_keeps_the_best_pipeline(train_command, tmp_path):
    message = gaosd(*train_command(tmp_path, "--dual.reinforce_rate", 0.5))
    assert "The generator has collapsed. In epoch 2" in message
    assert "Lower dual.reinforce_rate" in message
    [kept] = tmp_path.glob("training/runs/*/model-epoch-01")
    assert "toxic" in spacy.load(kept)("x").spans


def test_a_smaller_draw_is_part_of_a_larger_one_with_the_same_seed(
    train_command, tmp_path, trained_on
):
    for size, seed in [(20, 0), (50, 0), (20, 1)]:
        options = ["--dual.epochs", 1, "--dual.train_size", size, "--system.seed", seed]
        assert gaosd(*train_command(tmp_path, *PLAIN, *options)) is None
    small, large, other = trained_on
    assert len(large) == 50
    assert small == large[:20] != other


@pytest.mark.parametrize("least", [1, 2, 3])
def test_raters_who_marked_nothing_can_be_left_out(train_command, tmp_path, trained_on, least):
    marks = (Mark(2, 6, "insult"),)
    rated = [
        post(f"a «fool» {count}")._replace(ratings=(marks,) * count + ((),)) for count in (0, 2, 5)
    ]
    write_corpus(tmp_path / "train.spacy", [*rated, post("an «oaf»")])
    options = ["--paths.train", tmp_path / "train.spacy", "--dual.min_markers", least]
    assert gaosd(*train_command(tmp_path, *PLAIN, *options, "--dual.epochs", 1)) is None
    kept = [(len(one.ratings), one.weight) for one in trained_on[0]]
    assert kept == [(2, 2 / 3), (5, 1), (0, 1)][least > 2 :]


def test_in_one_pass_the_epochs_share_the_posts_out(train_command, tmp_path, trained_on):
    assert gaosd(*train_command(tmp_path, *PLAIN, "--dual.one_pass", "true")) is None
    assert list(map(len, trained_on)) == [47, 47, 46]
    assert len({one.text for epoch in trained_on for one in epoch}) == 140


def test_self_training_labels_toxic_comments_from_the_second_epoch(
    train_command, tmp_path, trained_on
):
    comments = [labelled_comment("What an idiot.", 1.0), labelled_comment("An idiot light.", 0.0)]
    write_corpus(tmp_path / "own.spacy", comments)
    options = ["--extra.own.path", tmp_path / "own.spacy", "--extra.own.self_labelled", "true"]
    options += ["--dual.sample_weight", 0.5, "--dual.epochs", 6, "--dual.keep_last", "true"]
    assert gaosd(*train_command(tmp_path, *PLAIN, *options)) is None
    assert trained_on[0][140:] == []
    assert trained_on[-1][140:] == [post("What an «idiot».")._replace(weight=0.5)]


def test_the_last_steps_weights_are_averaged(train_command, tmp_path, monkeypatch):
    seen, add = [], AveragedModel.update_parameters

    def record(self, module):
        seen.append(list(module.parameters())[-1].detach().clone())
        add(self, module)

    monkeypatch.setattr(AveragedModel, "update_parameters", record)
    options = ["--dual.epochs", 2, "--dual.keep_last", "true", "--dual.average_share", 0.5]
    write_corpus(tmp_path / "clean.spacy", [labelled_comment(f"Bus {n}.", 0.0) for n in range(99)])
    options += ["--extra.clean.path", tmp_path / "clean.spacy"]
    assert gaosd(*train_command(tmp_path, *PLAIN, *options)) is None
    assert len(seen) == read_history(tmp_path)["epochs"][1]["steps"] // 2
    model = spacy.load(tmp_path / "training" / "model-trained").get_pipe("toxic_spancat").model
    saved = list(model.torch_module.parameters())[-1]
    assert not saved.equal(seen[-1])
    torch.testing.assert_close(saved, torch.stack(seen).mean(0))


def test_a_generator_that_learns_sentences_writes_none_of_them_back(train_command, tmp_path):
    sentences = [f"You {word} «fool»." for word in ["old", "big", "sad", "dim"]]
    write_corpus(
        tmp_path / "train.spacy", [post(f"Well, I never. {one} Bye.") for one in sentences]
    )
    options = ["--paths.train", tmp_path / "train.spacy", "--generator.sentences", "true"]
    options += ["--generator.epochs", 100, "--dual.epochs", 1]
    assert gaosd(*train_command(tmp_path, *options)) is None
    assert read_history(tmp_path)["epochs"][0]["dropped"]["copy"] > 30
    written = read_corpus(next(tmp_path.glob("generated/*/*.spacy")), may_be_empty=True)
    assert not [one for one in written if one in map(post, sentences) or "never" in one.text]
