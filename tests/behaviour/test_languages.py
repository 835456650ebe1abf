"""Comments in a language that the pipeline has not learnt."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_gaosd
from spacy_gaosd.core.results import Result
from spacy_gaosd.moderation.routing import Router

from ..support.serving import FINNISH
from ..support.texts import FOREIGN, SCORED


@pytest.fixture(scope="module")
def nlp():
    return spacy_gaosd.load("fast")


def languages_of(nlp, texts):
    results = Router(nlp).score(list(map(Result, texts)))
    return ["" if one.is_scored else one.language for one in results]


def test_a_plainly_foreign_text_is_named(nlp):
    assert languages_of(nlp, FOREIGN.values()) == list(FOREIGN)


def test_short_slangy_mixed_and_disguised_texts_are_scored(nlp):
    assert languages_of(nlp, SCORED) == [""] * len(SCORED)


@pytest.mark.parametrize(
    ("listed", "foreign"), [(["en", "fi"], ["", "es", "ru", "zh"]), (["xx"], 4 * [""])]
)
def test_the_meta_lists_the_languages(nlp, monkeypatch, listed, foreign):
    monkeypatch.setitem(nlp.meta, "languages", listed)
    assert languages_of(nlp, FOREIGN.values()) == foreign


@given(st.text(st.characters() | st.sampled_from("\x00\x7f\x85\ufdd0\uffff\ud800")))
def test_no_character_hides_the_language_or_raises(nlp, noise):
    assert languages_of(nlp, [f"{FINNISH} " * 9 + noise[:20]]) == ["fi"]


def test_scan_counts_such_a_row_and_keeps_its_fields(nlp, tmp_path):
    (tmp_path / "in.txt").write_text(f"{FINNISH}\nThanks.\n", encoding="utf-8")
    outputs = {"output": tmp_path / "out.jsonl", "html": tmp_path / "out.html"}
    summary = spacy_gaosd.scan(tmp_path / "in.txt", model=nlp, **outputs)
    assert summary.not_scored == {"unsupported_language": 1}
    row, other = map(json.loads, outputs["output"].read_text(encoding="utf-8").splitlines())
    assert (row["toxic_status"], other["toxic_status"]) == ("unsupported_language", "ok")
    scores = [one(FINNISH).cats["toxic"] for one in (nlp, spacy_gaosd.load("multilingual"))]
    assert row["toxic_score"] == pytest.approx(max(scores), abs=1e-3)
    assert row["toxic_masked"] == "[not checked]"
    assert "unsupported language" in outputs["html"].read_text(encoding="utf-8")


def test_scan_adds_phrases_and_leaves_the_callers_pipeline(nlp, tmp_path):
    (tmp_path / "in.txt").write_text("Hello, turnip.\nYou idiot.\n", encoding="utf-8")
    copy = tmp_path / "copy.txt"
    spacy_gaosd.scan(tmp_path / "in.txt", model=nlp, masked=copy, allow=["idiot"], deny=["turnip"])
    assert copy.read_text(encoding="utf-8") == "Hello, ******.\nYou idiot.\n"
    assert spacy_gaosd.mask(nlp("Hello, turnip.")) == "Hello, turnip."
