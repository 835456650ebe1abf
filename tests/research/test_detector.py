"""The detector of generated posts, and the corpora that it learns from."""

import json
import subprocess

import pytest
import spacy
import torch
from spacy.tokens import DocBin
from spacy.training import Example
from transformers import AutoModelForCausalLM

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import fingerprint
from spacy_gaosd.core.ragged import RaggedText
from spacy_gaosd.formats.corpus import blank_pipeline, read_corpus, write_corpus, write_docs
from spacy_gaosd.research.detector.corpora import pair_by_length
from spacy_gaosd.research.detector.surprisal import SurprisalEncoder
from spacy_gaosd.training.gaosd.filtering import Sample

from ..support.helpers import gaosd, post, run_spacy
from ..support.tiny_models import ROOT, demo_texts


def labelled(text, label):
    doc = blank_pipeline().make_doc(text)
    doc.cats["generated"] = label
    return doc


def read_sides(path):
    docs = list(DocBin().from_disk(path).get_docs(blank_pipeline().vocab))
    return [[doc.text for doc in docs if doc.cats["generated"] == label] for label in (0, 1)]


@pytest.fixture(scope="module", params=["", "gpt2"])
def trained(request, models, tmp_path_factory):
    """On a toy task: the generated posts end with "bus"."""
    folder = tmp_path_factory.mktemp("detector")
    docs = [
        labelled(text + label * " bus", label) for text in demo_texts()[:60] for label in (0, 1)
    ]
    write_docs(
        folder / "toy.spacy",
        [doc for doc in docs if doc.cats["generated"] or "bus" not in doc.text],
    )
    language_model = models / request.param if request.param else '""'
    encoder = "--components.generated_detector.model.encoder"
    run_spacy(
        *["train", ROOT / "configs" / "detector.cfg", "--output", folder],
        *["--paths.train", folder / "toy.spacy", "--paths.dev", folder / "toy.spacy"],
        *[f"{encoder}.name", models / "bert", f"{encoder}.frozen_layers", 0],
        *[f"{encoder}.freeze_embeddings", "false", "--training.optimizer.learn_rate", 0.005],
        *["--components.generated_detector.model.language_model", language_model],
        *["--training.max_steps", 161, "--training.optimizer.total_steps", 161],
    )
    return folder


def test_it_learns_under_spacy_train_and_is_scored_by_spacy_evaluate(trained):
    run_spacy("evaluate", trained / "model-best", trained / "toy.spacy", "-o", trained / "out.json")
    scores = json.loads((trained / "out.json").read_text())
    nlp, sides = spacy.load(trained / "model-best"), read_sides(trained / "toy.spacy")
    hits = [
        (doc.cats["generated"] >= 0.5) == label
        for label, texts in enumerate(sides)
        for doc in nlp.pipe(texts)
    ]
    assert scores["cats_generated_accuracy"] == sum(hits) / len(hits) > 0.9
    assert scores["cats_generated_posts"] == len(hits)


def test_any_text_gets_its_own_score_in_any_batch(trained):
    nlp = spacy.load(trained / "model-best")
    texts = ["", " \n", "a bus", "half an emoji \ud83d", "so long " * 2000, "[SEP] 🙂"]
    alone = [nlp(text).cats["generated"] for text in texts]
    assert all(0 <= score <= 1 for score in alone)
    assert [doc.cats["generated"] for doc in nlp.pipe(texts)] == pytest.approx(alone, abs=0.02)


def test_it_works_beside_the_tagger_and_survives_saving(trained, saved_pipeline, tmp_path):
    nlp, source = spacy.load(saved_pipeline), spacy.load(trained / "model-best")
    nlp.add_pipe("generated_detector", source=source)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("you idiot")
    assert set(doc.cats) == {"toxic", "generated"}
    assert doc.cats["generated"] == pytest.approx(source("you idiot").cats["generated"])

    (tmp_path / "generated_detector" / "cfg").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format version 99"):
        spacy.load(tmp_path)


def test_data_without_its_label_is_refused(models):
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "generated_detector", config={"model": {"encoder": {"name": str(models / "bert")}}}
    )
    with pytest.raises(InputError, match=r"doc\.cats\['generated'\]"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(text), {}) for text in "ab"])


def test_surprisal_agrees_with_the_language_models_own_logits(models):
    encoder = SurprisalEncoder(str(models / "gpt2"))
    encoder.load_pretrained()
    gpt2 = AutoModelForCausalLM.from_pretrained(models / "gpt2")
    texts = ["what a fool", "the bus is late again, you idiot"]
    for text, described in zip(texts, encoder.describe(RaggedText.of(texts)), strict=True):
        ids = torch.tensor(encoder.tokenizer.encode(f" {text}"))
        logits = gpt2(torch.tensor([[encoder.tokenizer.eos_token_id, *ids[:-1]]])).logits[0]
        guess = torch.distributions.Categorical(logits=logits.double())
        surprisal, entropy = -guess.log_prob(ids), guess.entropy()
        variance = (guess.probs * (guess.logits + entropy[:, None]).square()).sum()
        ranks = 1 + (logits.argsort(descending=True) == ids[:, None]).nonzero()[:, 1]
        expected = [surprisal.mean() - 4, entropy.mean() - 4, ranks.log().mean() - 2]
        expected.append((entropy - surprisal).sum() / variance.sqrt())
        assert described.tolist() == pytest.approx([one.item() for one in expected], abs=0.01)


def test_a_language_model_that_is_no_gpt2_is_refused(models):
    with pytest.raises(InputError, match="must be a GPT-2"):
        SurprisalEncoder(str(models / "bert")).load_pretrained()


def test_both_sides_are_prepared_alike_and_no_text_is_in_two_splits(
    configs, corpora, models, tmp_path
):
    odd = [post("Ask  @some_one,\n«fool»"), post("no span"), post("«fool» " + "and so on " * 30)]
    for name in ("train", "dev", "test"):
        write_corpus(tmp_path / f"{name}.spacy", odd + read_corpus(corpora / f"{name}.spacy"))
    arguments = [configs / "tagger.cfg", tmp_path, tmp_path / "out", "--profile", "tiny"]
    assert gaosd("prepare-detector", *arguments, "--generator", models / "gpt2") is None

    texts = []
    for name in ("train", "dev", "test"):
        humans, generated = read_sides(tmp_path / "out" / f"{name}.spacy")
        assert len(humans) == len(generated) > 0
        own = {one.text for one in read_corpus(corpora / f"{name}.spacy") if one.ranges}
        assert set(humans) <= own | {"Ask HANDLE, fool"}
        texts += humans + generated
    assert len(set(map(fingerprint, texts))) == len(texts)
    assert all(text == " ".join(text.split()) for text in texts)

    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert b"out/" not in subprocess.check_output(["git", "status", "-s", "-uall"], cwd=tmp_path)
    assert "holds the input" in gaosd(
        "prepare-detector", configs / "tagger.cfg", tmp_path, tmp_path
    )


def test_length_says_nothing_of_who_wrote_a_post():
    def samples(*lengths):
        return [Sample(post("«a»"), [0] * length) for length in lengths]

    pairs = pair_by_length(samples(5, 6, 21, 40), samples(4, 20, 22, 30))
    assert [(len(human.ids), len(other.ids)) for human, other in pairs] == [(5, 4), (21, 22)]
