"""NumPy must score as torch does, and must need nothing of it."""

import configparser
import subprocess
import sys

import hypothesis
import numpy as np
import pytest
import spacy
from hypothesis import given, strategies
from scipy.stats import binomtest
from thinc.api import fix_random_seed

import spacy_gaosd
from spacy_gaosd.backends.tagger import NumpyTagger
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.stats import Rate
from spacy_gaosd.models.optimizer import FusedAdamW
from spacy_gaosd.pipeline.loading import SHIPPED, copy_pipeline, find_tagger

from ..support.helpers import HEADS, make_examples, post, texts
from ..support.tiny_models import ROOT

LABELS = ["toxic", "insult", "threat"]


def small_pipeline(head, mixers=0, **settings):
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy-gaosd.NgramEncoder.v1", "rows": 500, "width": 16}
    encoder["mixers"] = mixers
    model = {"encoder": encoder, "head": {"@architectures": HEADS[head]}, **settings}
    nlp.add_pipe("toxic_spancat", config={"model": model})
    fix_random_seed(0)
    nlp.initialize()
    return nlp


@pytest.fixture(
    scope="module",
    params=[("piece", "top", 2), ("bio", "mean", 0), ("exact", "summary", 3)],
    ids=lambda own: own[0],
)
def twins(request):
    head, kind, mixers = request.param
    nlp = small_pipeline(head, mixers, comment_score=kind, comment_labels=LABELS)
    for weight in find_tagger(nlp).model.heads.parameters():
        weight.data.normal_(std=0.05 if len(weight) == 3 else 0.3)
    in_numpy = find_tagger(copy_pipeline(nlp))
    assert isinstance(in_numpy.model, NumpyTagger)
    return in_numpy, find_tagger(copy_pipeline(nlp)).trainable_model()


@hypothesis.settings(max_examples=40)
@given(strategies.lists(texts, min_size=1, max_size=4))
def test_numpy_scores_as_torch_does(twins, batch):
    tagger, reference = twins
    found, expected = tagger.model.infer(batch), reference.infer(batch)
    assert found.scores.units.tolist() == expected.scores.units.tolist()
    np.testing.assert_allclose(found.scores.probabilities, expected.scores.probabilities, atol=1e-4)
    np.testing.assert_allclose(found.type_logits, expected.type_logits, atol=1e-4)
    comments = [list(result.scores.values()) for result in tagger.analyze(batch)]
    np.testing.assert_allclose(
        comments, reference.predict(batch).logits.comments.sigmoid(), atol=1e-4
    )


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_pipeline_saves_what_it_loaded_and_can_still_learn(name, tmp_path):
    nlp, gold = spacy_gaosd.load(name), post("Nice «turnip».")._replace(toxicity=1)
    before = nlp(gold.text).cats["toxic"]
    assert copy_pipeline(nlp)(gold.text).cats["toxic"] == before
    optimizer = FusedAdamW(0.01 if name == "fast" else 0.0001)
    for _ in range(10):
        nlp.update(make_examples(nlp, [gold]), sgd=optimizer)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(gold.text).cats["toxic"] > 0.5 > before


@pytest.mark.parametrize("kind", ["top", "summary"])
def test_each_label_is_learnt_and_a_missing_one_is_left_out(kind):
    nlp = small_pipeline("piece", comment_score=kind, comment_labels=LABELS)
    gold = [
        post("you «fool»")._replace(toxicity=1, cats={"insult": 1, "threat": 0}),
        post("«watch out»")._replace(toxicity=1, cats={"insult": 0, "threat": 1}),
        post("good day")._replace(toxicity=0, cats={"insult": 0, "threat": 0}),
        # Were its missing labels zeros, "insult" would settle at a quarter.
        *3 * [post("you «fool»")],
    ]
    optimizer = FusedAdamW(0.02)
    for _ in range(100):
        nlp.update(make_examples(nlp, gold), sgd=optimizer)
    for doc, one in zip(copy_pipeline(nlp).pipe(one.text for one in gold), gold[:3], strict=False):
        assert doc.cats == pytest.approx({"toxic": one.toxicity, **one.cats}, abs=0.1)


@pytest.mark.parametrize("labels", [["insult"], ["toxic", "insult", "insult"]])
def test_bad_labels_are_refused(labels):
    with pytest.raises(InputError, match="must start with 'toxic' and repeat none"):
        small_pipeline("piece", comment_labels=labels)


@pytest.mark.parametrize(("hits", "total"), [(0, 1), (0, 640), (7, 20), (115, 115)])
def test_wilsons_interval_is_scipys(hits, total):
    expected = binomtest(hits, total).proportion_ci(method="wilson")
    assert Rate(hits, total).interval == pytest.approx(tuple(expected), abs=1e-12)


def test_a_spacy_program_imports_only_the_registry():
    code = "import spacy, sys; spacy.blank('en')\n"
    code += "print(sorted(name for name in sys.modules if name.startswith('spacy_gaosd')))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    modules = ["", ".core", ".core.privacy", ".registry"]
    assert printed == f"{[f'spacy_gaosd{name}' for name in modules]}\n"


def test_the_light_install_asks_for_the_same_versions_as_the_full_one():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    lines = (ROOT / "requirements" / "runtime.txt").read_text().splitlines()
    assert {line for line in lines if line[0] != "#"} < set(
        setup["options"]["install_requires"].splitlines()
    )
