"""Record what a release offers and saves, so that later code can be held to it.

Check the release out, install it with the dev extra, and run this from the repository's root:

    OMP_NUM_THREADS=1 CUDA_VISIBLE_DEVICES= python -m tests.saved.record_version_1

It overwrites tests/saved/v1, so never run it on later code to make a test pass. For a new
release, point saved.FIXTURES at a new folder. It uses only the package's public surface.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import fix_random_seed

import spacy_gaosd
from spacy_gaosd.cli import app

from ..support.tiny_models import DEMO, ROOT, save_tiny_models
from . import surface
from .fixtures import FIXTURES, PRODUCT, RESEARCH, outputs

# Model-written, as is the demo corpus.
TEXTS = [
    "",
    " \n ",
    "Nobody was hurt in the storm.",
    "He is too stupid to find the exit.",
    "What kind of idiot leaves a dog in a hot car?",
    "What kind of 1d1ot leaves a dog in a hot car?",
    "🙂 The editor must be an imbecile🙂",
    "The editor is a MORON!!!He is  too\r\nstupid.",
    "The idiot light is on, you muppet.",
    "Nobody was hurt in the storm. " * 12 + "He is too stupid to find the exit.",
]

RATE = ["hits", "total", "share", "interval"]
RESULTS = {
    "scan": ["rows", "flagged", "with_spans", "not_scored"],
    "calibrate": ["flag_threshold", "has_too_few"]
    + [f"{rate}.{name}" for rate in ["false_flags", "recall", "precision"] for name in RATE],
    "audit": ["groups", "disguises", "overall", "failures"],
    "convert": ["posts", "spans", "repaired", "notes"],
    "adapt": ["trained_on", "gain.value", "gain.interval", "has_gain"],
}

# Without dropout, a resumed run does not depend on a CPU's way of drawing random masks.
PROFILE = """\
[components]
[components.toxic_spancat]
[components.toxic_spancat.model]

[components.toxic_spancat.model.encoder]
name = "models/bert"
mixed_precision = false

[components.toxic_spancat.model.encoder.transformer_config]
hidden_dropout_prob = 0.0

[components.toxic_spancat.model.head]
hidden_width = 16

[training]
dropout = 0.0

[training.optimizer]
learn_rate = 0.005
new_weights_factor = 1.0

[generator]
name = "models/gpt2"
mixed_precision = false
max_pieces = 40
common_pieces = 100
"""
PLAN = """\
runs:
  - system: no-augmentation
    profile: tiny
    seeds: [0]
    settings: {dual.samples: 0, dual.epochs: 2, dual.batch_pieces: 128}
"""
TABLES = ["ablations", "devs-threshold", "costs"]
TRAIN = [
    *["train", "configs/tagger.cfg", "--profile", "tiny"],
    *["--paths.train", "corpus/train.spacy", "--paths.dev", "corpus/dev.spacy"],
]
RESUME = [
    *TRAIN,
    *["--paths.ratings", "corpus/rated.spacy", "--extra.comments.path", "corpus/comments.spacy"],
    *["--dual.epochs", "3", "--dual.keep_last", "true", "--dual.batch_pieces", "128"],
    # The checkpoint is committed, so its generator must keep its random weights.
    *["--dual.samples", "8", "--generator.epochs", "0", "--dual.reinforce_rate", "0"],
]
TRAIN_KEYS = {
    "loop": {
        "paths.train": "corpus/train.spacy",
        "paths.dev": "corpus/dev.spacy",
        "paths.held_out": "corpus/dev.spacy",
        "paths.test": "corpus/test.spacy",
        "paths.ratings": "corpus/rated.spacy",
        "dual.epochs": 1,
        "dual.patience": 1,
        "dual.keep_last": True,
        "dual.batch_pieces": 256,
        "dual.train_size": 40,
        "dual.one_pass": True,
        "dual.min_markers": 1,
        "dual.average_share": 0.5,
        "dual.samples": 4,
        "dual.sample_weight": 0.5,
        "dual.reinforce_samples": 2,
        "dual.reinforce_rate": 0.001,
        "dual.frozen_critic": True,
        "dual.reward.@misc": "spacy-gaosd.PerSampleReward.v1",
        "generator.name": "models/gpt2",
        "generator.sentences": True,
        "generator.max_span_words": 2,
        "generator.max_pieces": 32,
        "generator.common_pieces": 50,
        "generator.freeze_embeddings": True,
        "generator.mixed_precision": False,
        "generator.epochs": 1,
        "generator.learn_rate": 0.001,
        "generator.batch_pieces": 256,
        "generator.temperature": 0.9,
        "generator.sample_batch": 4,
        "extra.comments.path": "corpus/comments.spacy",
        "extra.comments.per_epoch": 5,
        "extra.comments.self_labelled": True,
    },
    # Stages rule out epochs and samples.
    "stages": {
        "dual.samples": 0,
        "dual.stages": [
            {"learn": learn, "epochs": 1, "head_only": learn == "comments", "posts": 10}
            for learn in ["comments", "spans", "own-spans", "all"]
        ],
        "extra.comments.path": "corpus/comments.spacy",
    },
}


def gaosd(*arguments):
    app(list(arguments), standalone_mode=False)


def layer(architecture, /, **settings):
    return {"@architectures": f"spacy-gaosd.{architecture}.v1", **settings}


def tagger(encoder, head, model=None, **settings):
    return "toxic_spancat", {
        "model": {"encoder": encoder, "head": head, **(model or {})},
        **settings,
    }


BERT = layer("TransformerEncoder", name="models/bert", window=20, overlap=4)
BERT |= {"freeze_embeddings": False, "mixed_precision": False}
ROBERTA = BERT | {"name": "models/roberta"}
NGRAMS = layer("NgramEncoder", rows=1000, width=16)
BIO, PIECE = layer("WordBIOHead", hidden_width=16), layer("PieceHead")
RECIPES = {
    "transformer": tagger(BERT, BIO),
    "piece-mean": tagger(ROBERTA, PIECE, {"comment_score": "mean"}),
    "ngram": tagger(NGRAMS, PIECE, allow=["idiot light"], deny=["muppet"], focus=0.5),
    "assigned-threshold": tagger(NGRAMS, PIECE),
    "int8": tagger(BERT, BIO),
    "int8-exact-span": tagger(
        BERT, layer("ExactSpanHead", hidden_width=16), {"comment_score": "summary"}
    ),
    "int8-crf": tagger(BERT, layer("CRFHead")),
    "vote": tagger(BERT, BIO, {"voters": {"other": layer("Voter", encoder=ROBERTA, head=PIECE)}}),
    "lstm-pointer": tagger(
        layer("WordEncoder", rows=1000, width=8),
        layer("LSTMHead", head=layer("PointerHead"), width=8),
    ),
    "static-neighbour": tagger(
        layer("StaticEncoder", vectors="vectors"),
        layer("NeighbourHead", head=BIO, vectors="vectors", neighbours=3, width=8),
    ),
    "detector": ("generated_detector", {"model": {"encoder": BERT}}),
    "logreg": ("toxic_baseline", {"model": layer("WordLogReg", inverse_penalty=30.0)}),
    "crf": ("toxic_baseline", {"model": layer("FeatureCRF")}),
}


def blank():
    tokenizer = {"@tokenizers": "spacy-gaosd.Tokenizer.v1"}
    return spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})


def read_docs(name):
    return list(DocBin().from_disk(f"corpus/{name}.spacy").get_docs(blank().vocab))


def write_inputs():
    save_tiny_models(Path("models"))
    Path("configs/profiles").mkdir(parents=True)
    shutil.copy(ROOT / "configs" / "tagger.cfg", "configs")
    Path("configs/profiles/tiny.cfg").write_text(PROFILE)
    Path("configs/plan.yml").write_text(PLAN)
    for split in ["train", "dev", "test"]:
        spacy_gaosd.convert(DEMO / f"{split}.csv", f"corpus/{split}.spacy")
    shutil.copy(DEMO / "dev.csv", "corpus")

    # Made-up raters: one in five marks nothing, and a word's type goes by its first letter.
    nlp, rated, comments, rows = blank(), read_docs("train"), [], []
    for doc in rated:
        attrs = doc.spans["toxic"].attrs
        marks = [[a, b, "insult" if doc.text[a] < "n" else "other"] for a, b in attrs["offsets"]]
        attrs["ratings"] = [marks] * 4 + [[]]
        doc.cats["toxic"] = 0.8 if marks else 0.1
        rows.append({"text": doc.text, "label": bool(marks)})
    for doc in rated[:30]:
        comments.append(nlp.make_doc(f"Well. {doc.text}"))
        comments[-1].cats = doc.cats
    DocBin(["ORTH"], docs=rated).to_disk("corpus/rated.spacy")
    DocBin(["ORTH"], docs=comments).to_disk("corpus/comments.spacy")
    write_rows("labelled.jsonl", rows)
    write_rows("texts.jsonl", [{"id": index, "text": text} for index, text in enumerate(TEXTS)])

    nlp, rng = spacy.blank("en"), np.random.default_rng(0)
    for word in sorted({token.lower_ for doc in rated for token in doc}):
        nlp.vocab.set_vector(word, rng.normal(size=16).astype("float32"))
    nlp.to_disk("vectors")


def write_rows(path, rows):
    Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def train(name, docs):
    factory, config = RECIPES[name]
    nlp = blank()
    if name == "crf":
        ruler = nlp.add_pipe("attribute_ruler")
        ruler.add([[{"IS_PUNCT": False}]], {"POS": "X"})
        ruler.add([[{"IS_PUNCT": True}]], {"POS": "PUNCT"})
    pipe = nlp.add_pipe(factory, config=config)
    examples = [Example(doc.copy(), doc) for doc in docs]
    pipe.initialize(lambda: examples, nlp=nlp)
    if factory != "toxic_baseline":
        make_optimizer = spacy.registry.optimizers.get("spacy-gaosd.FusedAdamW.v1")
        optimizer = make_optimizer(0.01, new_weights_factor=2.0, total_steps=100)
        for _ in range(100):
            pipe.update(random.sample(examples, 16), sgd=optimizer)
            optimizer.step_schedules()
    if name == "assigned-threshold":
        pipe.cfg["threshold"] = 0.25
    return nlp


def is_steady(nlp, margin):
    """It marks something, and nothing hangs on a small change in a score."""
    found, cfg = outputs(nlp, TEXTS), nlp.pipeline[-1][1].cfg
    if "threshold" not in cfg:
        return True
    spans, threshold = [one["offsets"] for one in found], cfg["threshold"]
    for shift in [-margin, margin]:
        cfg["threshold"] = threshold + shift
        if [one["offsets"] for one in outputs(nlp, TEXTS)] != spans:
            return False
    cfg["threshold"] = threshold
    scores = [one["cats"]["toxic"] for one in found if one["cats"]]
    return sum(map(bool, spans)) >= 3 and all(abs(score - 0.5) > margin for score in scores)


def record_pipeline(name, docs):
    path = f"pipelines/{name}"
    for seed in range(5):
        fix_random_seed(seed)
        shutil.rmtree(path, ignore_errors=True)
        if name.startswith("int8"):
            train(name, docs).to_disk("float")
            gaosd("quantize", "float", path)
        else:
            train(name, docs).to_disk(path)
        if is_steady(spacy.load(path), 0.05 if name.startswith("int8") else 0.002):
            print(f"Recorded {name}, with seed {seed}.", flush=True)
            return outputs(spacy.load(path), TEXTS)
    raise SystemExit(f"No seed keeps the scores of {name} away from its thresholds.")


def stop_after_one_epoch():
    def epochs_done():
        paths = Path("training/runs").glob("*/history.json")
        return sum(len(json.loads(path.read_text())["epochs"]) for path in paths)

    with subprocess.Popen([sys.executable, "-m", "spacy_gaosd", *RESUME]) as run:
        while run.poll() is None and not epochs_done():
            time.sleep(0.002)
        run.kill()
    assert epochs_done() == 1, "The run was not stopped in time. Try again."


def finish_run():
    gaosd(*RESUME)
    epochs = json.loads(Path("training/history.json").read_text())["epochs"]
    found = outputs(spacy.load("training/model-trained"), TEXTS)
    return {
        "command": RESUME,
        "losses": [epoch["loss"] for epoch in epochs],
        "scores": [one["cats"]["toxic"] for one in found],
    }


def pack():
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    names = ["pipelines", "models/bert", "models/gpt2", "training", "configs", "corpus", "results"]
    with tarfile.open(FIXTURES / "saved.tar.xz", "w:xz", preset=9) as archive:
        for name in [*names, "labelled.jsonl", "texts.jsonl"]:
            archive.add(name, filter=anonymous)


def record_surface():
    commands = {}
    for run, keys in TRAIN_KEYS.items():
        commands[run] = [*TRAIN, "--output", run]
        commands[run] += [
            f"--{key}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in keys.items()
        ]
        gaosd(*commands[run])
    points = [one for one in distribution("spacy-gaosd").entry_points if "script" not in one.group]
    names = {
        "functions": spacy_gaosd.__all__,
        "commands": surface.list_commands(),
        "registry": [f"{one.group} {one.name}" for one in points if "factories" not in one.group],
        "factories": [one.name for one in points if "factories" in one.group],
    }
    described = {
        section: {name: describe(name) for name in names[section]}
        for section, describe in surface.DESCRIBERS.items()
    }
    return described | surface.read_project() | {"results": RESULTS, "train_keys": commands}


def write_fixture(name, content):
    text = json.dumps(content, indent=1, ensure_ascii=False)
    # One line for each innermost list or object.
    text = re.sub(
        r"[\[{]\n[^\[\]{}]{,120}[\]}]", lambda found: re.sub(r"\n *", " ", found[0]), text
    )
    (FIXTURES / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")


def main():
    write_inputs()
    docs = read_docs("rated")
    for doc in docs:
        # Any label will do to move the detector's weights.
        doc.cats["generated"] = doc.cats["toxic"]
    Path("pipelines").mkdir()
    expected = {"version": spacy_gaosd.__version__, "texts": TEXTS}
    expected["pipelines"] = {name: record_pipeline(name, docs) for name in PRODUCT + RESEARCH}

    gaosd("scan", "texts.jsonl", "--model", "pipelines/ngram", "--output", "scanned.jsonl")
    expected["scan"] = list(map(json.loads, Path("scanned.jsonl").read_bytes().splitlines()))

    gaosd("experiment", "configs/plan.yml", "--results", "results", "--output", "experiments")
    stop_after_one_epoch()
    # Before the run is finished, and before any generator is tuned.
    FIXTURES.mkdir(exist_ok=True)
    pack()
    expected["resumed"] = finish_run()

    page = Path("tables.md")
    page.write_text("".join(f"<!-- table: {name} -->\n<!-- end -->\n" for name in TABLES))
    gaosd("tabulate", "results", page.name)
    expected["tables"] = page.read_text(encoding="utf-8").splitlines()

    write_fixture("expected", expected)
    write_fixture("surface", record_surface())


if __name__ == "__main__":
    # Relative paths keep the folder's name out of what is saved.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
