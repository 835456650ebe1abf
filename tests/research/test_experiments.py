"""`gaosd experiment`, `check-reward` and `tabulate`, and the results that the docs give."""

import json
import shutil

import numpy as np
import pytest
import spacy
import srsly
from filelock import FileLock
from spacy.training import Corpus

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.stats import Mean
from spacy_gaosd.research.experiments.plan import Folders, list_runs, read_plan
from spacy_gaosd.research.experiments.records import pack_f1s, read_record, unpack_f1s
from spacy_gaosd.research.reports.groups import paired_gain, paired_panel_gain
from spacy_gaosd.research.reports.pages import fill_tables
from spacy_gaosd.training.gaosd import augmenter

from ..support.helpers import gaosd, on_cpu, read_tree
from ..support.tiny_models import ROOT

PLAN = """
parts:
  - &tiny {profile: tiny, data: semeval, seeds: [0, 1]}
  - &short {dual.train_size: 100, dual.epochs: 2}
runs:
  - {system: no-augmentation, <<: *tiny, settings: {<<: *short, dual.samples: 0}}
  - {system: udr-minus, <<: *tiny, settings: {<<: *short, dual.reinforce_rate: 0}}
  - {system: gaosd-paper, <<: *tiny, seeds: [0], settings: *short}
reward_check:
  <<: *tiny
  seeds: [0]
  settings:
    <<: *short
    dual.judge.models: [fast]
    dual.reward.@misc: spacy-gaosd.DisagreementReward.v1
  rewards: {disagreement: {}}
"""
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
PAGE = "Before\n<!-- table: ablations -->\nold\n<!-- end -->\nAfter\n"


@pytest.fixture(scope="module")
def command(configs, models, corpora):
    def run(folder, *options, name="experiment", plan=PLAN):
        shutil.copytree(configs, folder / "configs", dirs_exist_ok=True)
        path = folder / "configs" / "experiments.yml"
        path.write_bytes(plan if isinstance(plan, bytes) else plan.encode())
        return gaosd(
            *[name, path, "--corpus", corpora],
            *["--output", folder / "training", "--results", folder / "results"],
            *["--encoder", models / "bert", "--generator", models / "gpt2", *options],
        )

    return run


@pytest.fixture(scope="module")
def finished(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    assert command(folder) is None
    return folder


@pytest.fixture
def results(finished, tmp_path):
    return shutil.copytree(finished / "results", tmp_path / "results")


def test_a_result_has_the_scores_of_spacy_evaluate_and_says_what_was_run(finished, corpora):
    record = read_record(finished / "results" / "udr-minus-100-seed1.json")
    assert (record["system"], record["seed"], record["train_size"]) == ("udr-minus", 1, 100)
    assert (record["encoder"], record["beyond_shared_task"]) == ("bert", False)
    assert record["data_seen"]["generated"] > 0
    nlp = spacy.load(finished / "training" / "udr-minus-100-seed1" / "model-best")
    for block, split in [("scores", "test"), ("dev_scores", "dev")]:
        evaluated = nlp.evaluate(Corpus(corpora / f"{split}.spacy")(nlp))
        assert len(record[block]) == 6
        assert record[block] == pytest.approx({key: evaluated[key] for key in record[block]})
    assert record["decoding"]["f1_there"] == pytest.approx(
        record["dev_scores"]["spans_toxic_char_f"]
    )
    f1s = unpack_f1s(record["f1_by_post"])
    assert f1s.mean() == pytest.approx(record["scores"]["spans_toxic_char_f"], abs=0.005)
    assert not list(finished.glob("training/*/runs"))


def test_a_fixed_threshold_is_kept_and_devs_is_scored_beside_it(command, tmp_path):
    plan = PLAN.replace("seeds: [0, 1]}", "seeds: [0], threshold: 0.99}")
    assert command(tmp_path, "--systems", "no-augmentation", plan=plan) is None
    fixed = read_record(tmp_path / "results" / "no-augmentation-100-seed0.json")
    assert (fixed["decoding"]["threshold"], fixed["decoding"]["chosen_on"]) == (0.99, None)
    # The epoch too is chosen at that threshold.
    at_fixed = max(epoch["dev_f1"] for epoch in fixed["epochs"])
    assert fixed["dev_scores"]["spans_toxic_char_f"] == pytest.approx(at_fixed)
    beside = fixed["if_chosen"]
    assert beside["chosen_on"] == "dev"
    assert beside["threshold"] < 0.99
    assert beside["f1_there"] > at_fixed
    assert beside["test_f1"] > fixed["scores"]["spans_toxic_char_f"]


def test_finished_runs_are_skipped_and_changed_ones_are_not(command, results, tmp_path, trained_on):
    before = read_tree(results)
    assert command(tmp_path) is None
    assert (trained_on, read_tree(results)) == ([], before)
    changed = PLAN.replace("dual.samples: 0", "dual.samples: 0, training.dropout: 0.2")
    assert command(tmp_path, plan=changed) is None
    assert {name for name, content in read_tree(results).items() if content != before[name]} == {
        "no-augmentation-100-seed0.json",
        "no-augmentation-100-seed1.json",
    }


def test_a_run_that_another_process_has_is_left_to_it(command, tmp_path, capsys):
    folder = tmp_path / "training" / "no-augmentation-100-seed0"
    folder.mkdir(parents=True)
    with FileLock(folder / "lock"):
        assert command(tmp_path, "--systems", "no-augmentation", "--sizes", "100") is None
    assert "another process is running it" in capsys.readouterr().out
    assert list(read_tree(tmp_path / "results")) == ["no-augmentation-100-seed1.json"]


@on_cpu
def test_a_shared_generator_gives_the_result_of_one_of_its_own(
    command, finished, tmp_path, monkeypatch
):
    def scores(folder):
        record = read_record(folder / "results" / "gaosd-paper-100-seed0.json")
        return [(epoch["loss"], epoch["dropped"]) for epoch in record["epochs"]]

    assert len(list(finished.glob("training/generators/*.pt"))) == 2
    assert command(tmp_path, "--systems", "gaosd-paper") is None
    assert scores(tmp_path) == scores(finished)
    monkeypatch.delattr(augmenter, "fine_tune")
    shutil.rmtree(tmp_path / "results")
    assert command(tmp_path, "--systems", "gaosd-paper") is None


def test_the_reward_check_trains_on_halves_of_one_batch(command, tmp_path, trained_on):
    assert command(tmp_path, name="check-reward") is None
    record = read_record(tmp_path / "results" / "reward-check" / "reward-check-seed0.json")
    critic, *halves = trained_on[::2]
    assert list(record["halves"]) == ["random", "disagreement"]
    assert [len(posts) for posts in halves] == 2 * [100 + record["samples"] // 2]
    assert not any(one in critic for posts in halves for one in posts[100:])
    assert len({frozenset(one.text for one in posts) for posts in halves}) == 2
    table = fill_tables("<!-- table: reward-check -->\n<!-- end -->", tmp_path / "results")
    assert "| disagreement | 1 |" in table


@pytest.mark.parametrize(
    ("options", "plan", "message"),
    [
        (["--systems", "gaosd"], PLAN, "must be one of no-augmentation, udr-minus, gaosd-paper"),
        (["--sizes", "300"], PLAN, "The size must be one of 100, not '300'"),
        ([], PLAN.replace("gaosd-paper", "udr-minus"), "Two runs would write udr-minus-100-seed0"),
        ([], PLAN.replace("gaosd-paper", "../up"), "bad value for runs.2.system"),
        ([], PLAN.replace("seeds: [0], settings", "seed: 0, settings"), "runs.2.seed"),
        ([], PLAN.replace("settings: *short", "settings: {dual.epoch: 1}"), "dual.epoch"),
        ([], "runs: [", "experiments.yml: Invalid YAML"),
        ([], "", "bad value for the file"),
    ],
)
def test_a_bad_plan_is_refused_before_any_run(command, tmp_path, options, plan, message):
    assert message in command(tmp_path, *options, plan=plan)
    assert not (tmp_path / "training").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows_is_the_same_plan(tmp_path, encoding):
    (tmp_path / "plain.yml").write_text(PLAN, encoding="utf-8")
    (tmp_path / "windows.yml").write_text(PLAN, encoding=encoding, newline="\r\n")
    assert read_plan(tmp_path / "windows.yml") == read_plan(tmp_path / "plain.yml")


def test_the_tables_give_the_mean_the_spread_and_the_paired_gain(results, tmp_path):
    made_up = {"no-augmentation": [0.5, 0.6], "udr-minus": [0.6, 0.7], "gaosd-paper": [0.65]}
    for system, values in made_up.items():
        for seed, f1 in enumerate(values):
            path = results / f"{system}-100-seed{seed}.json"
            scores = {"spans_toxic_char_f": f1}
            changes = {"scores": scores, "dev_scores": scores, "f1_by_post": pack_f1s([f1] * 20)}
            srsly.write_json(path, read_record(path) | changes)
    page = tmp_path / "page.md"
    page.write_text(PAGE, encoding="utf-8")
    assert gaosd("tabulate", results, page) is None
    lines = page.read_text(encoding="utf-8").splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("Before", "After", 9)
    assert lines[4:7] == [
        "| 100 | `no-augmentation` | 2 | 55.0 ± 7.1 | 55.0 ± 7.1 |  |  | none |",
        "| 100 | `udr-minus` | 2 | 65.0 ± 7.1 | 65.0 ± 7.1 | +10.0 (+10.0 to +10.0) |  | 66.59 |",
        "| 100 | `gaosd-paper` | 1 | 65.0 | 65.0 | +15.0 (+15.0 to +15.0) | +5.0 (+5.0 to +5.0) "
        "| 74.21 |",
    ]
    assert (results / "ablations.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"system": "gao', " is not JSON: Unterminated string"),
        ("[]", ": bad value for the file"),
        ('{"format_version": 1}', ": bad value for system: Field required"),
        ('{"format_version": 1, "system": "a", "train_size": "9"}', ": bad value for train_size"),
        ('{"format_version": 99}', " has format version 99"),
    ],
)
def test_a_bad_result_is_named_and_the_page_stays(results, tmp_path, content, message):
    (results / "odd.json").write_text(content)
    (tmp_path / "page.md").write_text(PAGE)
    assert f"odd.json{message}" in gaosd("tabulate", results, tmp_path / "page.md")
    assert (tmp_path / "page.md").read_text() == PAGE


@pytest.mark.parametrize(
    ("content", "message"),
    [("", " is not JSON"), ('{"speed": 9}', ": bad value for cats_generated_accuracy")],
)
def test_bad_scores_of_the_detector_are_named(results, content, message):
    (results / "detector").mkdir()
    (results / "detector" / "odd.json").write_text(content)
    with pytest.raises(InputError, match=f"odd.json{message}"):
        fill_tables(PAGE.replace("ablations", "detector"), results)


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \t\n"])
def test_a_table_is_found_whatever_ends_its_line(results, line_end):
    filled = fill_tables(PAGE.replace("\n", line_end), results)
    assert filled.split() == fill_tables(PAGE, results).split() != PAGE.split()


def test_the_interval_covers_the_noise_of_posts_and_of_seeds():
    by_post = np.tile(np.random.default_rng(0).normal(size=400), (3, 1))
    low, high = Mean.of(by_post).interval
    assert high - low == pytest.approx(2 * 1.96 * by_post.std() / 20, rel=0.1)
    assert Mean.of(np.repeat([[0.0], [1.0]], 400, axis=1)) == (0.5, (0, 1))
    assert paired_gain({0: {"f1_by_post": "50"}}, {1: {"f1_by_post": "50"}}) is None


@pytest.mark.parametrize("name", ["experiments", "detector", "systems"])
def test_the_docs_tables_are_those_of_the_saved_results(name):
    page = (ROOT / "docs" / "research" / f"{name}.md").read_text(encoding="utf-8")
    assert "<!-- table: " in page
    assert fill_tables(page, ROOT / "results") == page


def test_the_papers_ablations_change_one_thing_in_the_papers_reward():
    runs = {run.name: run for run in list_runs(read_plan(ROOT / "configs" / "experiments.yml"))}
    paper = runs["gaosd-paper-300-seed0"].recipe.settings
    assert "dual.reward.@misc" not in paper
    for name in ["ur-minus", "dr-minus", "dt-minus", "udr-minus"]:
        own = runs[f"{name}-300-seed0"].recipe.settings
        assert len(own.items() ^ paper.items()) == 1
    assert runs["udr-minus-all-seed0"].recipe.settings["dual.keep_last"]


def test_all_has_the_loop_that_was_measured_on_its_data(tmp_path):
    [measured] = list_runs(read_plan(ROOT / "configs" / "experiments.yml"), ["sites-judge"])
    plain = measured.recipe.model_copy(update={"profile": "judged", "settings": {}})
    theirs, ours = (
        run.load_settings(Folders(ROOT / "configs", *3 * [tmp_path]))
        for run in (measured, measured._replace(recipe=plain))
    )
    for block in ["pipeline", "training", "generator", "extra"]:
        assert getattr(ours, block) == getattr(theirs, block)
    assert ours.dual.weight_of_samples == theirs.dual.weight_of_samples
    # The experiment also fixes the number of steps, and has a witness.
    others = {"batches": True, "sample_weight": True, "judge": {"witness", "weight"}}
    assert ours.dual.model_dump(exclude=others) == theirs.dual.model_dump(exclude=others)


def test_a_gain_on_the_panel_is_paired_by_draw_and_by_seed():
    def record(auc, draws):
        return {"scores": {"panel_auc": auc}, "panel_auc_by_draw": draws}

    own = {0: record(0.72, "62 82"), 1: record(0.74, "64 84"), 2: record(1, "100 100")}
    gain = paired_panel_gain(own, dict.fromkeys([0, 1], record(0.7, "60 80")))
    assert [gain.value, *gain.interval] == pytest.approx([0.03, 0.02, 0.04])


def test_the_judged_tables_compare_each_run_with_its_control(results, tmp_path):
    base = read_record(results / "udr-minus-100-seed0.json")
    made_up = {"judge-unrewarded": (4, 70), "gaosd-judge": (14, 71)}
    made_up |= {"sites-plain": (0, 80), "sites-judge": (4, 83)}
    for system, (missed, auc) in made_up.items():
        finds = {"missed": missed, "wrongly_marked": 1, "words_at_fault": 3}
        own = {"system": system, "epochs": 2 * [{"kept": 50, "steps": 9, "finds": finds}]}
        own |= {"scores": base["scores"] | {"panel_auc": auc / 100}, "panel_auc_by_draw": f"{auc}"}
        srsly.write_json(tmp_path / f"{system}.json", base | own | {"decoding": {"f1_there": 0.5}})
    for table, row in {
        "finds": "| `gaosd-judge` | 50 | 14 | 1 | 3 | 3.0× |",
        "judged": "| 71.0 | +1.0 (+1.0 to +1.0) |",
        "all-sites": "| 83.0 | +3.0 (+3.0 to +3.0) |",
    }.items():
        assert row in fill_tables(f"<!-- table: {table} -->\n<!-- end -->", tmp_path)


def test_each_saved_result_is_of_a_run_that_the_plan_repeats(tmp_path):
    plans = [
        read_plan(ROOT / "configs" / "experiments.yml"),
        read_plan(ROOT / "configs" / "reproduce.yml"),
        read_plan(ROOT / "configs" / "reproduce.yml", encoder=MINILM),
    ]
    runs = {run.name: run for plan in plans for run in list_runs(plan)}
    for run in runs.values():
        run.check(Folders(ROOT / "configs", *3 * [tmp_path]))
    saved = list((ROOT / "results").glob("*.json"))
    assert saved
    for path in saved:
        # judge-real's results are from a corpus that is no longer gathered, as experiments.md says.
        text = path.read_text(encoding="utf-8").replace("sites/news.spacy", "extra/comments.spacy")
        assert runs[path.stem].identity.items() <= json.loads(text).items()
