"""What release a88223e saved still loads, and gives the same results."""

import json
import tarfile

import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.formats.corpus import read_corpus

from ..support.assets import write_csv
from .fixtures import FIXTURES, differences, outputs

FOLDER = FIXTURES.with_name("v2")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    with tarfile.open(FOLDER / "saved.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("saved"), filter="data")
    return folder


@pytest.mark.parametrize("name", EXPECTED["pipelines"])
def test_a_pipeline_answers_as_it_did_and_again_once_saved(name, saved, tmp_path):
    spacy.load(saved / name).to_disk(tmp_path)
    expected = EXPECTED["pipelines"][name]
    # Int8 kernels round differently from one CPU to the next.
    tolerance = 2e-2 if name == "screened" else 1e-4
    for folder in (saved / name, tmp_path):
        found = outputs(spacy.load(folder), EXPECTED["texts"])
        assert differences(found, expected, tolerance) == []
        # Most scores are near zero, where only their ratio shows a change.
        scores = [one["cats"]["toxic"] for one in expected]
        assert [one["cats"]["toxic"] for one in found] == pytest.approx(scores, rel=10 * tolerance)


def test_a_flag_with_no_rude_word_is_still_blamed_on_its_clause(saved):
    flags_all = {"components.toxic_spancat.flag_threshold": 0.0}
    found = outputs(spacy.load(saved / "sentences", config=flags_all), EXPECTED["texts"][:2])
    assert [one["offsets"] for one in found] == [one["offsets"] for one in EXPECTED["blamed"]]
    assert all(one["offsets"] for one in found)


def test_an_adapted_pipeline_keeps_its_lessons_when_it_is_adapted_again(saved, tmp_path):
    rows = [(f"Bus {n} is a {v}.", v == "leek") for n in range(30) for v in ("leek", "bus")]
    write_csv(tmp_path / "more.csv", [("text", "label"), *rows])
    options = {"model": saved / "adapted", "output": tmp_path / "new", "force": True}
    spacy_gaosd.adapt(tmp_path / "more.csv", **options)
    texts = [f"Bus 40 is a {word}." for word in ("turnip", "leek", "bus")]
    found = outputs(spacy.load(tmp_path / "new"), texts)
    assert [one["flagged"] for one in found] == [True, True, False]


def test_a_corpus_gives_the_same_posts(saved):
    posts = [post._asdict() for post in read_corpus(saved / "corpus.spacy")]
    assert json.loads(json.dumps(posts)) == EXPECTED["posts"]
