"""That the side-by-side run counts right. No test depends on how long anything takes."""

import json

import numpy as np
import pytest
import srsly
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.research.benchmark import panel

from ..assets import write_csv
from ..helpers import gaosd
from ..kinds import ABUSE
from ..test_sources import ABOUT

JIGSAW = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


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


def test_the_command_sets_a_pipeline_against_a_classifier(kinds_pipeline, models, tmp_path, capsys):
    rival = tmp_path / "rival"
    labels = {"id2label": dict(enumerate(JIGSAW)), "problem_type": "multi_label_classification"}
    AutoModelForSequenceClassification.from_pretrained(models / "bert", **labels).save_pretrained(
        rival
    )
    AutoTokenizer.from_pretrained(models / "bert").save_pretrained(rival)
    rows = [(f"{ABUSE} {n}" if n % 2 else f"Bus 7 was big. {n}", n % 2) for n in range(40)]
    write_csv(tmp_path / "news.csv", [["text", "label"], *rows])
    table = {"news": ABOUT | {"path": "news.csv", "labels": {"toxic": "label"}, "panel": "News"}}
    srsly.write_yaml(tmp_path / "sources.yml", table)
    kinds = [Post(text, [], (), 1, False, cats={"insult": label}) for text, label in rows]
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
