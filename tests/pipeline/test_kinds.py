"""A site's rules for the kinds: in the config, in `scan` and in `calibrate`."""

import csv

import numpy as np
import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.backends.tagger import NumpyTagger
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import KINDS
from spacy_gaosd.models.optimizer import FusedAdamW
from spacy_gaosd.pipeline.kinds import margins_over_flag, without_kinds
from spacy_gaosd.pipeline.loading import find_tagger
from spacy_gaosd.training.compression import to_int8

from ..support.assets import write_csv
from ..support.helpers import gaosd, make_examples, marked_words, post
from ..support.kinds import ABUSE, SWEARING, train_on_kinds

LABELS = ["toxic", "insult", "profanity", "threat"]
# Swearing, abuse that swears, and a veiled threat.
SCORES = np.array([[0.9, 0.1, 1.0, 0.0], [0.9, 0.9, 0.9, 0.0], [0.4, 0.0, 0.0, 0.5]])


@pytest.fixture
def with_settings(kinds_pipeline):
    return lambda **own: spacy.load(kinds_pipeline, config={"components": {"toxic_spancat": own}})


def flags(nlp, texts):
    return [doc.spans["toxic"].attrs["flagged"] for doc in nlp.pipe(texts)]


@pytest.mark.parametrize(
    ("ignore", "thresholds", "expected"),
    [
        ([], {}, [True, True, False]),
        (["profanity"], {}, [False, True, False]),
        ([], {"threat": 0.3}, [True, True, True]),
        ([], {"profanity": 1.0}, [False, True, False]),
        (["threat"], {"threat": 0.3}, [True, True, False]),
        (["insult", "profanity"], {}, [False, False, False]),
    ],
)
def test_what_each_rule_flags(ignore, thresholds, expected):
    settings = {"flag_threshold": 0.5, "ignore": ignore, "kind_thresholds": thresholds}
    assert (margins_over_flag(SCORES, LABELS, settings) > 0).tolist() == expected


def test_an_ignored_kind_takes_only_its_own_part_of_the_score():
    assert without_kinds(SCORES, LABELS, ["profanity"]) == pytest.approx([0.09, 0.9, 0.4])


def test_a_site_can_allow_swearing_and_still_catch_abuse(with_settings):
    assert flags(with_settings(), [SWEARING, ABUSE]) == [True, True]
    allowing = with_settings(ignore=["profanity"])
    assert flags(allowing, [SWEARING, ABUSE]) == [False, True]
    assert marked_words(allowing(SWEARING)) == []
    assert allowing(SWEARING).cats["profanity"] > 0.5


def test_the_rules_are_saved_and_can_be_overridden(with_settings, tmp_path):
    with_settings(ignore=["sexual"], kind_thresholds={"threat": 0.3}).to_disk(tmp_path)
    settings = find_tagger(spacy.load(tmp_path)).cfg
    assert (settings["ignore"], settings["kind_thresholds"]) == (["sexual"], {"threat": 0.3})
    config = {"components.toxic_spancat.kind_thresholds.threat": 0.6}
    assert find_tagger(spacy.load(tmp_path, config=config)).cfg["kind_thresholds"] == {
        "threat": 0.6
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignore": ["swearing"]}, "'swearing' is not a kind of this pipeline. It scores insult"),
        ({"kind_thresholds": {"toxic": 0.5}}, "'toxic' is not a kind"),
        ({"kind_thresholds": {"threat": 30}}, "The threshold for threat"),
    ],
)
def test_a_bad_rule_is_named(with_settings, settings, message):
    with pytest.raises(InputError, match=message):
        with_settings(**settings)


def test_scan_gives_a_column_for_each_kind_and_takes_the_rules(kinds_pipeline, tmp_path):
    write_csv(tmp_path / "in.csv", [["text"], [SWEARING], [ABUSE], [""]])

    def scan(*options):
        arguments = [
            tmp_path / "in.csv",
            "--output",
            tmp_path / "out.csv",
            "--model",
            kinds_pipeline,
        ]
        assert gaosd("scan", *arguments, *options) is None
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    swearing, abuse, empty = scan("--kind-threshold", "profanity=0.3")
    assert swearing["toxic_flag"] == abuse["toxic_flag"] != empty["toxic_flag"]
    assert float(swearing["toxic_insult_score"]) < 0.5 < float(abuse["toxic_insult_score"])
    assert [empty[f"toxic_{kind}_score"] for kind in KINDS] == [""] * len(KINDS)
    swearing, still_abuse, _ = scan("--ignore", "profanity")
    assert swearing["toxic_flag"] != still_abuse["toxic_flag"] == abuse["toxic_flag"]
    assert "as in threat=0.3" in gaosd("scan", "--text", "a", "--kind-threshold", "threat")


def test_calibrate_chooses_a_kinds_own_threshold(kinds_pipeline, tmp_path):
    others = [f"Bus {number} was late." for number in range(60)] + [SWEARING] * 40
    rows = [*((text, 0) for text in others), *((f"{ABUSE} {n}", 1) for n in range(10))]
    write_csv(tmp_path / "in.csv", [["text", "insult"], *rows])
    options = {"model": kinds_pipeline, "output": tmp_path / "new", "ignore": ["profanity"]}
    result = spacy_gaosd.calibrate(tmp_path / "in.csv", kind="insult", **options)
    assert result.recall.share == 1
    nlp = spacy.load(tmp_path / "new")
    assert find_tagger(nlp).cfg["kind_thresholds"] == {"insult": result.flag_threshold}
    assert flags(nlp, [SWEARING, ABUSE]) == [False, True]
    with pytest.raises(InputError, match="profanity is ignored"):
        spacy_gaosd.calibrate(tmp_path / "in.csv", kind="profanity", label_key="insult", **options)


def test_an_int8_pipeline_goes_on_learning_and_stays_in_int8(models, tmp_path):
    nlp = to_int8(train_on_kinds({"name": str(models / "bert"), "freeze_embeddings": False}, 0.003))
    assert marked_words(nlp("You are a real friend.")) == []
    examples = make_examples(nlp, [post("You are a real «friend»."), post("Bus 7 was big.")])
    optimizer = FusedAdamW(0.003)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    again = spacy.load(tmp_path)
    assert isinstance(find_tagger(again).model, NumpyTagger)
    assert marked_words(again("You are a real friend.")) == ["friend"]
