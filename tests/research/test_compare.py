"""That the side-by-side run counts right. No test depends on how long anything takes."""

import json
import shutil

import numpy as np
import pytest
import srsly
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.pipeline.perspective_scale import LABEL_OF
from spacy_gaosd.research.benchmark import adapting, panel
from spacy_gaosd.research.benchmark.adapting import Comment
from spacy_gaosd.training.perspective import fit_scale

from ..support.assets import ABOUT, write_csv
from ..support.helpers import gaosd
from ..support.kinds import ABUSE
from ..support.serving import FINNISH

JIGSAW = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]
ROWS = [(f"{ABUSE} {n}" if n % 2 else f"Bus 7 was big. {n}", n % 2) for n in range(40)]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(panel, "_RESAMPLES", 50)


def test_the_figures_of_a_set_and_paired_intervals():
    scores = np.array([*range(100), 94.5, 97, 98.5, 200], float)
    is_toxic = np.arange(104) >= 100
    draws = panel.resample(scores, is_toxic, 0)
    assert draws[0] == pytest.approx([roc_auc_score(is_toxic, scores), 1 / 4, 3 / 4])
    gaps = panel.summarise({"same order": draws - panel.resample(2 * scores, is_toxic, 0)})
    assert gaps["same order"]["auc"] == (0, (0, 0))


@pytest.fixture
def rival(models, tmp_path):
    rival = tmp_path / "rival"
    labels = {"id2label": dict(enumerate(JIGSAW)), "problem_type": "multi_label_classification"}
    AutoModelForSequenceClassification.from_pretrained(models / "bert", **labels).save_pretrained(
        rival
    )
    AutoTokenizer.from_pretrained(models / "bert").save_pretrained(rival)
    return rival


@pytest.fixture(autouse=True)
def sources(tmp_path):
    write_csv(tmp_path / "news.csv", [["text", "label"], *ROWS])
    table = {"news": ABOUT | {"path": "news.csv", "labels": {"toxic": "label"}, "panel": "News"}}
    table["scores"] = ABOUT | {"path": "perspective/scores.csv", "labels": {}}
    srsly.write_yaml(tmp_path / "sources.yml", table)
    return tmp_path / "sources.yml"


def test_the_scale_passes_as_many_texts_at_each_level_as_perspective():
    ours = np.arange(1000) / 1000
    points, levels = fit_scale({"toxic": np.array([ours, np.sqrt(ours)])})["toxic"]
    assert points == pytest.approx(np.square(levels), abs=0.002)
    assert len(levels) == 9


def test_the_simulation_measures_on_conversations_that_were_not_decided(fast, monkeypatch):
    words, decided, adapt = ["turnip", "coach"], [], adapting._adapt
    site = [Comment(f"Bus {n} is a {words[n % 2]}.", n % 2 == 0, n // 4) for n in range(160)]
    monkeypatch.setattr(adapting, "_adapt", lambda nlp, own: decided.extend(own) or adapt(nlp, own))
    others = [Comment("You idiot.", True, 0), Comment("Thanks.", False, 1)]
    ours, news = (adapting.Yardstick(fast, one) for one in (site, others))
    [run] = adapting.simulate(fast, ours, [80], 1, {"severe": news}, news)
    assert len({one.conversation for one in decided}) == 20
    assert run["before"]["caught"] == run["news_auc_lost"] == run["severe_flags_lost"] == 0
    assert run["after"]["f1"] == run["after"]["auc"] == 1
    assert "f1 0.0 to 100.0" in next(adapting.format_runs("buses", [run]))


def test_the_checks_of_the_server(sources, tmp_path):
    (tmp_path / "perspective").mkdir()
    names = [name.replace("TOXICITY", "TOXICITY@6") for name in LABEL_OF]
    rows = [[text, *[1 - label] * len(names)] for text, label in ROWS]
    write_csv(tmp_path / "perspective" / "scores.csv", [["text", *names], *rows])
    write_csv(tmp_path / "terms.csv", [["text", "toxic"], ["idiot", 1], ["bus", 0.5]])
    table = {"terms": ABOUT | {"path": "terms.csv", "use": "lexicon", "labels": {"toxic": "toxic"}}}
    spanish = [Post("Eres un idiota de mierda.", [], (), 1), Post("Gracias por todo.", [], (), 0)]
    write_corpus(tmp_path / "languages/test/es/site.spacy", spanish)
    write_corpus(tmp_path / "languages/test/fi/site.spacy", [Post(FINNISH, [], (), 1)])
    srsly.write_yaml(tmp_path / "more.yml", srsly.read_yaml(sources) | table)
    paths = [tmp_path / "more.yml", tmp_path, tmp_path / "out.json"]
    assert gaosd("check-server", *paths, "--languages", tmp_path / "languages") is None
    report = json.loads((tmp_path / "out.json").read_text())
    for name, counts in {
        "unsupported_language": (0, 40),
        "severe_term_readable": (0, 20),
        "flag_survives_filler_lines": (20, 20),
        "other_languages_toxic_flags_kept": (1, 1),
        "other_languages_clean_flagged": (0, 1),
    }.items():
        assert (report[name]["all"]["hits"], report[name]["all"]["total"]) == counts
    # The file's scores are the labels' opposites.
    assert report["perspective"]["toxic"]["0.5"]["agree"]["share"] == 0


def test_the_rule_for_long_documents_is_measured_at_each_length(sources, tmp_path):
    rows = [["The bus was late. It came at ten.", 0], ["You are a stupid idiot.", 1]]
    write_csv(tmp_path / "news.csv", [["text", "label"], *rows])
    assert gaosd("benchmark-corpus", sources, tmp_path, tmp_path / "out.json", "--rows", 0) is None
    long = json.loads((tmp_path / "out.json").read_text())["fast"]["200"]
    assert (long["harmless_dropped"]["share"], long["toxic_dropped"]["share"]) == (0, 1)


@pytest.mark.skipif(not shutil.which("wrk"), reason="Needs wrk on the PATH")
def test_the_load_test_gets_its_own_answers(sources, rival, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    options = ["--model", "fast", "--detoxify", rival, "--seconds", 1, "--requests", 0]
    assert gaosd("benchmark-server", sources, tmp_path, tmp_path / "out.json", *options) is None
    report = json.loads((tmp_path / "out.json").read_text())
    runs = [
        report[name][load] for name in ("one_worker", "detoxify") for load in ("crowd", "alone")
    ]
    assert [run["errors"] for run in runs] == [0, 0, 0, 0]
    assert report["overload_and_sigterm"]["answered"] > 0
    assert report["overload_and_sigterm"]["mixed_up"] == 0


def test_the_command_sets_a_pipeline_against_a_classifier(kinds_pipeline, rival, tmp_path, capsys):
    kinds = [Post(text, [], (), 1, False, cats={"insult": label}) for text, label in ROWS]
    write_corpus(tmp_path / "kinds.spacy", kinds)

    paths = [tmp_path / "sources.yml", tmp_path, tmp_path / "kinds.spacy", tmp_path / "out.json"]
    options = ["--scorer", kinds_pipeline, "--scorer", "detoxify", "--detoxify", rival]
    assert gaosd("compare", *paths, *options) is None
    ours, theirs = json.loads((tmp_path / "out.json").read_text()).values()
    mean, gap, other = (
        part["Mean"]["auc"]["value"]
        for part in (ours["panel"], ours["over_detoxify"], theirs["panel"])
    )
    assert mean > 0.9
    assert gap == pytest.approx(mean - other)
    assert list(ours["kinds"]) == list(theirs["kinds"]) == ["insult"]
    assert list(theirs["comments_per_second"]) == ["pipeline", "sorted batches"]
    assert "gay" in ours["harmless_flagged"]
    assert "times Detoxify" in capsys.readouterr().out
