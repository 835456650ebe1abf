"""Each pipeline says what its weights are made from."""

from pathlib import Path

import pytest
import spacy
import srsly

from spacy_gaosd.pipeline.loading import SHIPPED
from spacy_gaosd.training.data.sources import list_sources
from spacy_gaosd.training.provenance import describe_origin

from ..support.tiny_models import ROOT

TABLE = list_sources(ROOT / "configs" / "sources.yml")


def read_meta(name):
    return spacy.util.load_meta(SHIPPED[name] / "meta.json")


def licences(origin):
    return {source["name"]: source["license"] for source in origin["sources"]}


@pytest.mark.parametrize("name", ["accurate", "fast"])
def test_an_english_pipeline_credits_each_source_that_it_learnt_from(name):
    meta = read_meta(name)
    corpora = ["train/comments", "train/unlabelled", "sites/written"]
    models = ["sentence-transformers/all-MiniLM-L6-v2", str(ROOT / "results/teacher/mix.json")]
    origin = describe_origin(models, map(Path, corpora), TABLE)
    assert origin == {"license": meta["license"], "sources": meta["sources"]}
    assert {"FacebookAI/roberta-base", "unitary/toxic-bert", "news"} < licences(origin).keys()


def test_the_multilingual_pipeline_credits_the_other_languages_too():
    meta = read_meta("multilingual")
    corpora = ["train/comments", "train/unlabelled", "sites/written", "languages/train"]
    encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    models = [encoder, str(ROOT / "results/teacher/mix.json")]
    origin = describe_origin(models, map(Path, corpora), TABLE)
    assert origin == {"license": meta["license"], "sources": meta["sources"]}
    assert "vk (ru)" in licences(origin)


def test_the_shipped_pipelines_own_up():
    english, multilingual = map(read_meta, ["accurate", "multilingual"])
    assert english["license"] == (
        "MIT, subject to the licences of its sources. Some are share-alike. "
        "Some licences were not read at the source."
    )
    found = licences(english)
    assert found["sentence-transformers/all-MiniLM-L6-v2"] == "Apache-2.0"
    assert found["wikipedia"] == "CC0 labels, CC BY-SA 3.0 text (not read at the source)"
    assert found["edos"] == "CC0"
    assert any(name.startswith("Model-written and model-labelled") for name in found)
    assert not found.keys() & {"chat", "implied_hate", "vihos (vi)"}

    # The teacher labelled its English posts.
    assert {"wikipedia", "edos", "distilbert/distilgpt2"} < licences(multilingual).keys()
    assert "ViHSD, which is for research only" in licences(multilingual)["vihos (vi)"]
    assert multilingual["license"].endswith("a set that is for research only.")
    assert not [name for name in licences(multilingual) if name.endswith("(ja)")]


def test_every_corpus_of_every_data_config_is_credited():
    for path in (ROOT / "configs" / "data").glob("*.cfg"):
        blocks = spacy.util.load_config(path).get("extra", {})
        corpora = [Path(block["path"]) for name, block in blocks.items() if name != "own"]
        assert "not known" not in licences(describe_origin([], corpora, TABLE)).values(), path


def test_what_is_not_known_is_named_without_its_path(tmp_path):
    origin = describe_origin([str(tmp_path), "ann/bert"], [tmp_path / "own.spacy"], TABLE)
    unknown = [name for name, licence in licences(origin).items() if licence == "not known"]
    assert unknown == [tmp_path.name, "ann/bert", "own.spacy"]
    assert origin["license"].endswith("Some licences are not known.")
    assert tmp_path.parent.name not in srsly.json_dumps(origin)
