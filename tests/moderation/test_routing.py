"""Sending each comment to the pipeline that knows its language."""

import json

import pytest

import spacy_gaosd
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.results import Result
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.moderation.statuses import check_text
from spacy_gaosd.pipeline.loading import with_phrases

from ..support.helpers import gaosd
from ..support.serving import FINNISH, serving
from ..support.texts import ABUSE, FOREIGN, SCORED

MARKERS = ["nadie", "amigo", "笨", "idiot", "idiootti"]


@pytest.fixture(scope="module")
def spanish():
    """A stand-in that gives itself away: it scores each text with a marker as 1."""
    nlp = with_phrases(spacy_gaosd.load("fast"), [], MARKERS)
    nlp.meta["languages"] = ["es"]
    return nlp


@pytest.fixture(scope="module")
def router(spanish):
    return Router.load("fast", spanish, False)


@pytest.mark.parametrize(
    "text", [FOREIGN["es"], "hola amigo", "nadie 😍😍", f"{FOREIGN['es']} {ABUSE}"]
)
def test_a_foreign_text_goes_to_the_fallback_however_short(router, text):
    [result] = router.score([Result(text)])
    assert (result.status, result.score) == ("ok", 1)


def test_a_script_that_the_fallback_does_not_list_is_scored_but_unsupported(router):
    [result] = router.score([Result("你真笨")])
    assert (result.status, result.score, result.is_flagged) == ("unsupported_language", 1, True)


@pytest.mark.parametrize("text", ["you idiot", "u r an 1d1ot", ABUSE, *SCORED[-2:]])
def test_english_stays_even_in_disguise(router, text):
    [result] = router.score([Result(text)])
    assert (result.status, result.score) == ("ok", pytest.approx(router.nlp(text).cats["toxic"]))
    assert result.score < 1


def test_results_keep_their_order_and_a_third_language_is_unsupported(router):
    texts = [FOREIGN["es"], " ", ABUSE, FINNISH, "hola amigo"]
    results = router.score([check_text(text, 1000) for text in texts])
    assert [one.text for one in results] == texts
    assert [one.status for one in results] == ["ok", "empty", "ok", "unsupported_language", "ok"]
    assert (router.languages, router.score([])) == (["en", "es"], [])


@pytest.mark.parametrize("has_fallback", [False, True])
def test_any_language_scores_one_that_no_pipeline_lists(spanish, has_fallback):
    [result] = Router.load("fast", spanish if has_fallback else None, True).score([Result(FINNISH)])
    assert (result.status, result.score == 1) == ("ok", has_fallback)


def test_a_sites_phrases_reach_both_pipelines(spanish):
    router = Router.load("fast", spanish, False, deny=["foro"])
    results = router.score([Result("This is a foro for all of us."), Result("Es un foro nuevo.")])
    assert ["****" in one.masked for one in results] == [True, True]
    assert not spanish("Es un foro nuevo.").spans["toxic"]


def test_a_fallback_with_other_labels_is_refused(saved_pipeline):
    with pytest.raises(InputError, match="The fallback scores"):
        Router.load("fast", saved_pipeline, False)


def test_scan_routes_a_file_and_a_folder(spanish, tmp_path):
    spanish.to_disk(tmp_path / "model")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(f"{FOREIGN['es']}\n{FINNISH}\n", encoding="utf-8")
    options = [
        "--model",
        "fast",
        "--fallback",
        tmp_path / "model",
        "--output",
        tmp_path / "o.jsonl",
    ]
    for source, more, status in [
        ("in/a.txt", [], "unsupported_language"),
        ("in", ["--any-language"], "ok"),
    ]:
        assert gaosd("scan", tmp_path / source, *options, *more) is None
        rows = map(json.loads, (tmp_path / "o.jsonl").read_text(encoding="utf-8").splitlines())
        assert [row["toxic_status"] for row in rows] == ["ok", status]


def test_the_server_routes_and_names_the_language(spanish, tmp_path):
    spanish.to_disk(tmp_path)
    with serving("--model", "fast", GAOSD_FALLBACK=str(tmp_path)) as server:
        assert json.loads(server.send("/health")[1])["languages"] == ["en", "es"]
        question = {"comment": {"text": FOREIGN["es"]}, "requestedAttributes": {"TOXICITY": {}}}
        status, reply = server.post("/v1alpha1/comments:analyze", question)
        assert (status, reply["detectedLanguages"]) == (200, ["es"])
        assert reply["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.9
        assert server.analyze(FINNISH)[0]["status"] == "unsupported_language"
