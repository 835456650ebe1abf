import hashlib
import shutil

import hypothesis
import pytest
import spacy
import srsly
import transformers
from huggingface_hub import constants

import spacy_gaosd
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.formats.semeval import read_semeval
from spacy_gaosd.models.pretrained import PINS
from spacy_gaosd.pipeline.loading import SHIPPED, load_pipeline
from spacy_gaosd.training.trainer import TaggerTrainer

from .support.assets import write_assets
from .support.browsers import start_browser
from .support.helpers import gaosd, train_on_three_insults, voter
from .support.kinds import NGRAMS, train_on_kinds
from .support.projects import shrink
from .support.queue_pages import Page
from .support.tiny_models import BERT, DEMO, DETOXIFY, GPT2, ROOT, save_tiny_models

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--pipeline", help="Also run the tests of behaviour on this pipeline.")


def pytest_collection_modifyitems(items):
    """The workflows take longest. Started last, they would leave the other workers idle."""
    items.sort(key=lambda item: item.path.name != "test_workflow.py")


def pytest_generate_tests(metafunc):
    real = [*SHIPPED, *(["given"] if metafunc.config.getoption("pipeline") else [])]
    every = ["bert-bio", "roberta-piece", "exact-span", "int8", "vote", *real]
    for fixture, names in [("real_pipeline", real), ("any_pipeline", every)]:
        if fixture in metafunc.fixturenames:
            metafunc.parametrize(fixture, names, indirect=True, scope="session")


def load_real(request):
    is_given = request.param == "given"
    return load_pipeline(request.config.getoption("pipeline") if is_given else request.param)


@pytest.fixture(scope="session")
def real_pipeline(request):
    return load_real(request)


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    save_tiny_models(folder)
    return folder


@pytest.fixture(scope="session")
def saved_pipeline(models, tmp_path_factory):
    path = tmp_path_factory.mktemp("pipeline")
    train_on_three_insults(models / "bert", "bio").to_disk(path)
    return path


@pytest.fixture(scope="session")
def kinds_pipeline(tmp_path_factory):
    path = tmp_path_factory.mktemp("kinds")
    train_on_kinds(NGRAMS, 0.02).to_disk(path)
    return path


@pytest.fixture(scope="session")
def int8_pipeline(saved_pipeline, tmp_path_factory):
    path = tmp_path_factory.mktemp("int8")
    assert gaosd("quantize", saved_pipeline, path) is None
    return path


@pytest.fixture(scope="session")
def any_pipeline(request, models, saved_pipeline):
    if request.param == "int8":
        return spacy.load(request.getfixturevalue("int8_pipeline"))
    if request.param == "roberta-piece":
        return train_on_three_insults(models / "roberta", "piece")
    if request.param == "exact-span":
        return train_on_three_insults(models / "bert", "exact", decoder="expected_f1")
    if request.param == "vote":
        voters = {"other": voter(models / "roberta", "piece", freeze_embeddings=False)}
        return train_on_three_insults(models / "bert", "bio", voters=voters)
    return spacy.load(saved_pipeline) if request.param == "bert-bio" else load_real(request)


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    for split in ["train", "dev", "test"]:
        write_corpus(folder / f"{split}.spacy", read_semeval(DEMO / f"{split}.csv"))
    return folder


@pytest.fixture(scope="session")
def configs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "configs"
    shutil.copytree(ROOT / "configs", folder)
    shutil.copy(ROOT / "tests" / "support" / "tiny.cfg", folder / "profiles")
    return folder


@pytest.fixture(scope="session")
def train_command(models, corpora, configs):
    """Makes the arguments of `gaosd train` for a run that writes under `folder`."""

    def make(folder, *extra, profile="tiny"):
        return [
            *["train", configs / "tagger.cfg", "--profile", profile],
            *["--encoder", models / "bert", "--generator", models / "gpt2"],
            *["--output", folder / "training", "--generated", folder / "generated"],
            *["--paths.train", corpora / "train.spacy", "--paths.dev", corpora / "dev.spacy"],
            *extra,
        ]

    return make


@pytest.fixture(scope="module")
def browser():
    with start_browser() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def fast():
    return spacy_gaosd.load("fast")


@pytest.fixture
def page(browser, fast, tmp_path):
    browser.set_window_size(1100, 800)
    yield Page(browser, fast, tmp_path)
    browser.execute_script("localStorage.clear()")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


@pytest.fixture
def trained_on(monkeypatch):
    """The posts of each epoch that runs."""
    epochs, train_epoch = [], TaggerTrainer.train_epoch

    def record(self, posts, epoch):
        epochs.append(posts)
        return train_epoch(self, posts, epoch)

    monkeypatch.setattr(TaggerTrainer, "train_epoch", record)
    return epochs


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    """An offline cache of tiny models, which has each pinned commit and no main branch."""
    cache = tmp_path / "hub"
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for name, tiny in {BERT: "bert", GPT2: "gpt2", DETOXIFY: "bert"}.items():
        snapshot = cache / f"models--{name.replace('/', '--')}" / "snapshots" / PINS[name].commit
        shutil.copytree(models / tiny, snapshot)
        if name == DETOXIFY:
            config = transformers.AutoConfig.from_pretrained(snapshot, id2label={0: "toxic"})
            config.save_pretrained(snapshot)
    return cache


@pytest.fixture(scope="module")
def project(tmp_path_factory, configs, models):
    folder = tmp_path_factory.mktemp("workflow") / "Ann's project"
    shutil.copytree(configs, folder / "configs")
    shutil.copy(
        ROOT / "tests" / "support" / "tiny.cfg", folder / "configs" / "profiles" / "demo.cfg"
    )
    shrink(folder / "configs" / "data" / "sites.cfg")
    shutil.copytree(ROOT / "spacy_gaosd", folder / "spacy_gaosd")
    shutil.copytree(DEMO, folder / "corpus" / "demo", ignore=shutil.ignore_patterns("*.spacy"))
    for name in ["setup.cfg", "pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)

    data = folder.parent / "data"
    write_assets(data)
    definition = srsly.read_yaml(ROOT / "project.yml")
    for asset in [one for one in definition["assets"] if not one.get("extra")]:
        content = (data / asset["dest"].removeprefix("assets/")).read_bytes()
        asset["checksum"] = hashlib.md5(content).hexdigest()
    own = shutil.copytree(models, folder / "models")
    definition["vars"].update(
        profile="tiny", encoder=str(own / "bert"), generator=str(own / "gpt2")
    )
    srsly.write_yaml(folder / "project.yml", definition)
    return folder
