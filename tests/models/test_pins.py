"""A model that is loaded by name is loaded at its pinned commit."""

import re

from spacy_gaosd.models.encoders.transformer import TransformerEncoder
from spacy_gaosd.models.pretrained import PINS
from spacy_gaosd.training.gaosd.generator import load_pretrained
from spacy_gaosd.training.gaosd.judge import Witness
from spacy_gaosd.training.settings import GeneratorSettings

from ..support.tiny_models import BERT, DETOXIFY, GPT2, ROOT

_NAMED = re.compile(
    r"(?:--encoder |\b(?:name|language_model|witness|encoder|generator|detoxify)\b.*?[=:] ?\"?)"
    # A name on the hub has two parts. One with more is a local folder, which has no commit.
    r"([\w.-]+/[\w.-]+)(?![\w./-])"
)


def test_every_model_that_a_config_or_a_default_names_is_pinned():
    package = ROOT / "spacy_gaosd"
    paths = [*ROOT.glob("configs/**/*.*"), package / "registry.py", *package.glob("cli/*.py")]
    paths.append(ROOT / "project.yml")
    named = {name for path in paths for name in _NAMED.findall(path.read_text(encoding="utf-8"))}
    assert {name for name in named if not name.endswith(".cfg")} == PINS.keys()


def test_the_encoder_is_pinned_and_does_not_save_its_commit(hub):
    encoder = TransformerEncoder(BERT)
    encoder.load_pretrained()
    assert encoder.get_dim("nO") == 32
    assert PINS[BERT].commit.encode() not in encoder.to_bytes()


def test_the_generator_and_the_witness_are_pinned(hub):
    assert load_pretrained(GeneratorSettings(name=GPT2))[0].config.n_embd == 32
    assert Witness(DETOXIFY)._classify.model.config.hidden_size == 32


def test_another_name_gets_its_main_branch(hub):
    other = (hub / "models--distilbert--distilgpt2").rename(hub / "models--ann--gpt2")
    (other / "snapshots" / PINS[GPT2].commit).rename(other / "snapshots" / (40 * "a"))
    (other / "refs").mkdir()
    (other / "refs" / "main").write_text(40 * "a")
    assert load_pretrained(GeneratorSettings(name="ann/gpt2"))[0].config.n_embd == 32
