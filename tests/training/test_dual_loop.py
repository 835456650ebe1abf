import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest
import spacy
import torch
from filelock import FileLock
from spacy.tokens import DocBin

from spacy_gaosd.core.posts import Post, labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.models import devices
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.pipeline.thresholds import score_thresholds
from spacy_gaosd.training import checkpoint, resuming
from spacy_gaosd.training.gaosd.generator import Generator
from spacy_gaosd.training.history import Epoch, FineTuning, History
from spacy_gaosd.training.profiles import choose_profile, load_settings
from spacy_gaosd.training.settings import DualSettings
from spacy_gaosd.training.trainer import TaggerTrainer

from ..support.helpers import gaosd, marked_words, on_cpu, post, read_history, read_tree, results
from ..support.tiny_models import ROOT


@pytest.fixture(scope="module")
def finished(train_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    assert gaosd(*train_command(folder)) is None
    return folder


def test_each_epoch_is_recorded_with_its_own_samples(finished):
    history = read_history(finished)
    assert [epoch["epoch"] for epoch in history["epochs"]] == [1, 2, 3]
    seen = []
    for epoch in history["epochs"]:
        samples = read_corpus(
            finished / "generated" / history["run"] / f"epoch-0{epoch['epoch']}.spacy"
        )
        assert len(samples) == epoch["kept"] == 60 - sum(epoch["dropped"].values()) > 0
        assert all(sample.ranges for sample in samples)
        assert samples not in seen
        seen.append(samples)
        assert epoch["usable"] == len(samples) / 60
        assert 0 < epoch["distinct_bigrams"] < 1
    *rewarded, last = history["epochs"]
    for epoch in rewarded:
        terms = epoch["reward_terms"]
        assert epoch["reward"] == pytest.approx(
            0.1 * terms["usefulness"] + 0.05 * terms["diversity"]
        )
    assert last["reward"] is None
    assert history["epochs"][-1]["loss"] < history["epochs"][0]["loss"]
    nlp = spacy.load(finished / "training" / "model-trained")
    assert marked_words(nlp("What an idiot.")) == ["idiot"]


def test_the_pipeline_holds_no_generator_no_corpus_words_and_no_paths(finished, models):
    path = finished / "training" / "model-trained"
    for name, content in read_tree(path).items():
        assert str(models.parent).encode() not in content, name
        assert b"gpt2" not in content, name
    assert "idiot" not in spacy.load(path).vocab.strings


def test_git_ignores_the_generator_and_its_text_wherever_they_are(finished, tmp_path):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    untracked = subprocess.check_output(["git", "status", "-s", "-uall"], cwd=tmp_path, text=True)
    assert "model-trained" in untracked
    assert "runs/" not in untracked
    assert "generated/" not in untracked


@on_cpu
def test_the_same_seed_gives_the_same_run(finished, train_command, tmp_path, trained_on, corpora):
    gaosd(*train_command(tmp_path))
    assert results(tmp_path) == results(finished)
    [samples] = (tmp_path / "generated").glob("*/epoch-02.spacy")
    assert trained_on[1] == read_corpus(corpora / "train.spacy") + read_corpus(samples)


def test_sample_weight_applies_to_the_samples_alone(train_command, tmp_path, trained_on, corpora):
    gaosd(*train_command(tmp_path, "--dual.epochs", 1, "--dual.sample_weight", 0.2))
    weights, originals = [one.weight for one in trained_on[0]], read_corpus(corpora / "train.spacy")
    assert (set(weights[: len(originals)]), set(weights[len(originals) :])) == ({1}, {0.2})


def test_another_seed_gives_another_run_and_keeps_the_first(finished, train_command, tmp_path):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    gaosd(*train_command(tmp_path, "--system.seed", 7))
    assert read_history(tmp_path)["epochs"] != read_history(finished)["epochs"]
    first_runs = read_tree(finished / "training" / "runs")
    assert first_runs.items() < read_tree(tmp_path / "training" / "runs").items()


@on_cpu
def test_the_reward_changes_what_is_sampled_next(finished, train_command, tmp_path):
    weights = ["--dual.reward.usefulness_weight", 0, "--dual.reward.diversity_weight", 0]
    gaosd(*train_command(tmp_path, *weights))

    def samples(folder, epoch):
        return read_corpus(next(folder.glob(f"generated/*/epoch-0{epoch}.spacy")))

    assert samples(tmp_path, 1) == samples(finished, 1)
    assert samples(tmp_path, 2) != samples(finished, 2)


@on_cpu
@pytest.mark.parametrize("moment", ["mid-epoch", "saving-the-checkpoint", "saving-the-pipeline"])
def test_a_killed_run_resumes_to_the_same_result(
    finished, train_command, tmp_path, trained_on, moment
):
    if moment == "saving-the-pipeline" and read_history(finished)["best_epoch"] == 1:
        pytest.skip("With this machine's rounding, the run saves only one pipeline")
    arguments = list(map(str, train_command(tmp_path)))
    killed = subprocess.run(
        [sys.executable, ROOT / "tests/support/killed_run.py", moment, *arguments]
    )
    assert killed.returncode == -9
    saved = list(tmp_path.glob("training/runs/*/model-epoch-*"))
    assert saved
    assert all("toxic" in spacy.load(path)("x").spans for path in saved)

    assert gaosd(*arguments) is None
    assert 0 < len(trained_on) < 3
    assert results(tmp_path) == results(finished)


@on_cpu
@pytest.mark.parametrize(
    ("owner", "step"), [(TaggerTrainer, "_backpropagate"), (Generator, "log_probabilities")]
)
def test_a_run_that_stops_inside_an_epoch_repeats_no_step(
    finished, train_command, tmp_path, monkeypatch, owner, step
):
    batches, take_step = [], getattr(owner, step)

    def stop_once(self, batch, *others):
        batches.append(batch)
        if len(batches) == 5:
            raise InterruptedError("stopped")
        return take_step(self, batch, *others)

    monkeypatch.setattr(owner, step, stop_once)
    with monkeypatch.context() as saving_often:
        saving_often.setattr(resuming, "_SECONDS_BETWEEN_SAVES", 0)
        assert "stopped" in gaosd(*train_command(tmp_path))
    assert gaosd(*train_command(tmp_path)) is None
    assert batches[0] != batches[4] == batches[5]
    assert results(tmp_path) == results(finished)
    assert not [*tmp_path.glob("training/runs/*/steps-*")]


def test_labels_that_are_merged_are_named(train_command, tmp_path, corpora, capsys):
    docs = [*DocBin().from_disk(corpora / "train.spacy").get_docs(spacy.blank("en").vocab)]
    doc = next(one for one in docs if one.spans["toxic"])
    doc.spans["toxic"][0] = spacy.tokens.Span(doc, 0, 1, "RUDE")
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    options = ["--paths.train", tmp_path / "a.spacy", "--dual.samples", 0, "--dual.epochs", 1]
    assert gaosd(*train_command(tmp_path, *options)) is None
    assert "has the span labels RUDE, TOXIC. All are learnt as TOXIC." in capsys.readouterr().out


def test_a_finished_run_is_not_trained_again(finished, train_command, tmp_path, trained_on):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "training" / "model-trained")
    gaosd(*train_command(tmp_path))
    assert not trained_on
    assert results(tmp_path) == results(finished)


def test_a_run_in_progress_is_waited_for(finished, train_command, monkeypatch):
    [folder] = finished.glob("training/runs/*")
    other_process, said = FileLock(folder / "lock"), []

    def end_the_other_process(message, **_):
        said.append(message)
        other_process.release()

    other_process.acquire()
    monkeypatch.setattr(checkpoint, "print", end_the_other_process, raising=False)
    assert gaosd(*train_command(finished)) is None
    assert said == [f"Another process is training {folder}. Waiting for it to end."]


@pytest.mark.parametrize("is_later_format", [False, True])
def test_an_unreadable_checkpoint_is_named(finished, train_command, tmp_path, is_later_format):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    [path] = tmp_path.glob("training/runs/*/checkpoint.pt")
    path.write_bytes(path.read_bytes()[:1000])
    if is_later_format:
        torch.save({"format_version": 99}, path)
    cause = "has format version 99" if is_later_format else "is damaged"
    assert f"{path} {cause}" in gaosd(*train_command(tmp_path))


@pytest.mark.parametrize("setting", [["--generator.epochs", 0], ["--generator.max_pieces", 8]])
def test_with_nothing_usable_it_trains_on_the_originals_and_says_so(
    train_command, tmp_path, trained_on, corpora, capsys, setting
):
    originals = [post(f"Well now, what a very «stupid» thing to say, {name}.") for name in "abc"]
    write_corpus(tmp_path / "train.spacy", originals)
    options = ["--paths.train", tmp_path / "train.spacy", "--dual.epochs", 1, "--dual.samples", 5]
    assert gaosd(*train_command(tmp_path, *options, *setting)) is None
    assert "no usable samples" in capsys.readouterr().out
    assert trained_on == [originals]
    [written] = tmp_path.glob("generated/*/epoch-01.spacy")
    assert len(DocBin().from_disk(written)) == 0


def test_a_plain_tagger_needs_no_generator_and_skips_held_out_posts(
    train_command, tmp_path, trained_on, corpora
):
    first, *rest = read_corpus(corpora / "train.spacy")
    write_corpus(tmp_path / "held-out.spacy", [post(first.text.upper())])
    options = ["--dual.samples", 0, "--dual.epochs", 1, "--generator", "not-needed"]
    options += ["--paths.held_out", tmp_path / "held-out.spacy"]
    assert gaosd(*train_command(tmp_path, *options)) is None
    assert trained_on == [rest]
    assert not (tmp_path / "generated").exists()


def test_extra_posts_reach_the_tagger_without_leaks_and_are_recorded(
    train_command, tmp_path, trained_on, corpora
):
    clean = [labelled_comment(f"The bus {number} was late.", 0.0) for number in range(5)]
    leak = labelled_comment(read_corpus(corpora / "dev.spacy")[0].text.upper(), 0.0)
    write_corpus(tmp_path / "clean.spacy", [leak, *clean])
    options = ["--extra.mine.path", tmp_path / "clean.spacy", "--extra.mine.per_epoch", 2]
    assert gaosd(*train_command(tmp_path, "--dual.samples", 0, *options)) is None
    assert [len(posts) for posts in trained_on] == 3 * [142]
    assert sorted({one.text for posts in trained_on for one in posts[140:]}) == [
        one.text for one in clean
    ]
    assert read_history(tmp_path)["data"] == {"train": 140, "mine": 5, "labelled_clean": 5}


def test_a_file_that_is_not_a_config_is_named():
    assert "README.md is not a spaCy config" in gaosd("train", ROOT / "README.md")


@pytest.mark.parametrize(
    ("scores", "best", "is_finished"),
    [
        ([0.5, 0.6], 2, False),
        ([0.6, 0.5], 1, False),
        ([0.6, 0.5, 0.6], 1, True),
        ([0.1, 0.2, 0.3, 0.4], 4, True),
    ],
)
def test_early_stopping(scores, best, is_finished):
    epochs = [Epoch(epoch=number, dev_f1=f1) for number, f1 in enumerate(scores, start=1)]
    history = History(FineTuning(), epochs)
    assert history.best.epoch == best
    assert history.is_finished(DualSettings(epochs=4, patience=2)) == is_finished


@pytest.mark.parametrize(("keep_last", "epochs", "kept"), [("false", 2, 1), ("true", 3, 3)])
def test_the_last_epoch_can_be_kept_though_dev_gets_worse(
    train_command, tmp_path, monkeypatch, keep_last, epochs, kept
):
    scores = iter([0.6, 0.5, 0.4])
    monkeypatch.setattr(TaggerTrainer, "score", lambda *_: next(scores))
    options = ["--dual.samples", 0, "--dual.patience", 1, "--dual.keep_last", keep_last]
    for _ in ("train", "resume"):
        assert gaosd(*train_command(tmp_path), *options) is None
        history = read_history(tmp_path)
        assert (len(history["epochs"]), history["best_epoch"]) == (epochs, kept)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--profile", "fast"],
            "It has: best, best-single, cpu, demo, judged, long, paper, teacher, tiny",
        ),
        (["--data", "all"], "It has: heads, semeval, sites"),
        (["--extra.mine.per_epoch", 5], "Bad setting extra.mine.path"),
        (["--paths.train", "null"], "Name the train corpus with --paths.train"),
        (["--seed", 1], "There is no option --seed"),
        (["--dual.epochs", 0], "dual.epochs: Input should be greater than or equal to 1"),
        (["--dual.train_size", 141], "dual.train_size is 141, but there are 140 posts"),
        (["--dual.epoch", 1], "dual.epoch: Extra inputs are not permitted"),
        (["--dual.reward.max_clusters", 1], "max_clusters must be at least 2"),
        (["--dual.reward.steps", 2], "steps"),
        (["--dual.reward.@misc", "mine.v1"], "mine.v1"),
        (["--system.seed", "x"], "seed: Input should be a valid integer"),
        (["--training.max_steps", 5], "The dual loop does not read training.max_steps"),
        (["--components.toxic_spancat.threshold", "high"], "threshold"),
        (
            ["--components.toxic_spancat.spans_key", "sc"],
            "['sc'], but the data has doc.spans['toxic']",
        ),
        (["--paths.held-out", "a.spacy"], "does not read paths.held-out"),
        (["--paths.dev", "gone.spacy"], "gone.spacy: No such file"),
        (["--paths.dev", ROOT / "README.md"], "README.md is not a .spacy corpus"),
        (["--encoder", ROOT / "docs"], "Cannot load the encoder"),
        (["--generator", ROOT / "docs"], "Cannot load the generator"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(finished, train_command, options, message):
    before = read_tree(finished)
    assert message in gaosd(*train_command(finished, *options))
    assert read_tree(finished) == before


def test_the_default_profile_follows_the_device():
    with patch("torch.cuda.is_available", return_value=True):
        assert choose_profile("auto")[0] == "paper"
    with patch("torch.cuda.is_available", return_value=False):
        assert [choose_profile(name)[0] for name in ("auto", "paper")] == ["cpu", "paper"]
        assert [choose_profile("auto", data)[0] for data in ("sites", "semeval")] == [
            "judged",
            "cpu",
        ]


@pytest.mark.parametrize(
    ("profile", "encoder", "generator"),
    [
        ("paper", "google-bert/bert-base-uncased", "openai-community/gpt2"),
        ("cpu", "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"),
    ],
)
def test_profiles_lay_their_models_over_the_config(configs, profile, encoder, generator):
    settings = load_settings(
        configs / "tagger.cfg", profile, {"paths.train": "a", "paths.dev": "b"}
    )
    assert settings.pipeline["components"]["toxic_spancat"]["model"]["encoder"]["name"] == encoder
    assert settings.generator.name == generator


def test_the_paper_profile_draws_as_many_samples_as_there_are_originals(train_command, tmp_path):
    options = ["--dual.epochs", 1, "--generator.max_pieces", 32]
    assert gaosd(*train_command(tmp_path, *options, profile="paper")) is None
    [epoch] = read_history(tmp_path)["epochs"]
    assert epoch["kept"] + sum(epoch["dropped"].values()) == 140


@on_cpu
def test_the_loop_learns_in_bfloat16(train_command, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device_type: True)
    precisions = set()

    def record(module, inputs, output):
        if isinstance(module, torch.nn.Linear) and output.requires_grad:
            precisions.add((module.out_features, output.dtype))

    with torch.nn.modules.module.register_module_forward_hook(record):
        assert gaosd(*train_command(tmp_path)) is None
    # The encoder's layers are in bfloat16, and the head's stay in float32.
    assert precisions == {
        *[(32, torch.bfloat16), (64, torch.bfloat16)],
        *[(250, torch.float32), (3, torch.float32), (5, torch.float32)],
    }
    assert all(epoch["kept"] for epoch in read_history(tmp_path)["epochs"])
    nlp = spacy.load(tmp_path / "training" / "model-trained")
    assert marked_words(nlp("What an idiot.")) == ["idiot"]


PLAIN = ["--dual.samples", 0, "--dual.epochs", 2]


def test_the_epoch_is_chosen_by_the_score_that_the_saved_pipeline_gets(
    train_command, tmp_path, corpora
):
    # Barely trained, so that the best threshold is far better than its own.
    assert gaosd(*train_command(tmp_path, *PLAIN, "--training.optimizer.learn_rate", 0.001)) is None
    tagger = find_tagger(spacy.load(tmp_path / "training" / "model-trained"))
    curve = score_thresholds(tagger, read_corpus(corpora / "dev.spacy"))
    best = max(epoch["dev_f1"] for epoch in read_history(tmp_path)["epochs"])
    assert best == curve[0.5] < max(curve.values())


def test_a_changed_local_model_is_another_run(train_command, tmp_path, models):
    own = shutil.copytree(models / "bert", tmp_path / "bert")

    def name():
        assert gaosd(*train_command(tmp_path, *PLAIN, "--encoder", own)) is None
        return read_history(tmp_path)["run"]

    first = name()
    (own / ".cache").write_text("A download's own record.")
    assert name() == first
    (own / "config.json").write_text((own / "config.json").read_text().replace("0.1", "0.2"))
    assert name() != first


@pytest.mark.parametrize("holds_out", [True, False])
def test_twins_of_test_posts_are_trained_on_only_in_the_papers_setting(
    train_command, tmp_path, corpora, trained_on, holds_out
):
    twin = read_corpus(corpora / "train.spacy")[0]
    write_corpus(tmp_path / "test.spacy", [Post(f"{twin.text.upper()}!!", [])])
    options = ["--paths.test", tmp_path / "test.spacy"]
    options += ["--paths.held_out", corpora / "dev.spacy"] if holds_out else []
    assert gaosd(*train_command(tmp_path, *PLAIN, *options)) is None
    assert (twin in trained_on[0], len(trained_on[0])) == (not holds_out, 140 - holds_out)


def test_a_reward_can_take_the_profiles_place(train_command, tmp_path):
    options = ["--reward", "spacy-gaosd.DisagreementReward.v1", "--dual.reinforce_rate", 0.00002]
    options += ["--dual.judge.models", '["fast"]', "--dual.reward.steps", 2]
    assert gaosd(*train_command(tmp_path, *options, "--dual.epochs", 2)) is None
    assert read_history(tmp_path)["epochs"][1]["kl"] is not None
