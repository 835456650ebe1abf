"""One run of an experiment: train, choose the decoding, and only then score the test set."""

import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import dot_to_object
from thinc.api import Config

from ...backends.heads import NumpyPieceHead
from ...core.posts import Post
from ...formats.corpus import read_corpus
from ...formats.outputs import save_pipeline
from ...models.devices import default_device
from ...models.heads.piece import PieceHead
from ...models.pretrained import pinning_spacy_transformers
from ...pipeline.loading import find_tagger, load_pipeline
from ...pipeline.thresholds import (
    best_threshold,
    choose_decoding,
    score_curve,
    score_thresholds,
    set_setting,
)
from ...training.data.sources import list_sources
from ...training.history import History
from ...training.run import TrainingRun
from ...training.settings import find_blocks
from ..analysis.aggregation import score_rules
from ..baselines.component import BaselineTagger
from ..benchmark.panel import read_panel
from .plan import Folders, Run
from .records import Record, record_once, score_panel, score_splits

# The thresholds in Skoltech's tables 2 and 3.
SKOLTECH_THRESHOLDS = (0.5, 0.6)


def run_experiment(run: Run, folders: Folders) -> None:
    """Train and score a run and save its result, unless that is already saved."""
    folder, path = folders.output / run.name, folders.results / f"{run.name}.json"
    measure = _train_with_spacy if run.recipe.config else _train_in_the_loop
    if record_once(path, run.identity, folder, lambda: measure(run, folders, folder)):
        # Each checkpoint takes about a gigabyte.
        for name in ("runs", "model-trained"):
            shutil.rmtree(folder / name, ignore_errors=True)


def _train_in_the_loop(run: Run, folders: Folders, folder: Path) -> Record:
    settings, fixed = run.load_settings(folders), run.recipe.threshold
    assets, sources = run.recipe.panel, folders.configs / "sources.yml"
    panel = read_panel(list_sources(sources), Path(assets)) if assets else None
    if fixed is not None:
        settings.pipeline["components"]["toxic_spancat"]["threshold"] = fixed
    history = TrainingRun(
        settings,
        folder,
        folder / "generated",
        generators=folders.generators,
        tunes_threshold=fixed is None,
    ).train()

    nlp, paths = load_pipeline(folder / "model-trained"), settings.paths
    tagger = find_tagger(nlp)
    tagger.model.use_gpu()
    dev = read_corpus(paths.dev, tagger.key)
    tuning = read_corpus(paths.held_out, tagger.key) if paths.held_out else dev
    curve = choose_decoding(nlp, tuning)
    chosen = tagger.cfg["threshold"]
    if fixed is not None:
        set_setting(nlp, "threshold", fixed)
    save_pipeline(nlp, folder / "model-best")

    test = read_corpus(cast(Path, paths.test), tagger.key)
    config = nlp.config.interpolate()["components"]
    record: Record = {
        "system": run.system,
        "train_size": nlp.meta["training_data"]["train"],
        "encoder": _name_models(config, "name"),
        "vectors": _name_models(config, "vectors"),
        "data_seen": nlp.meta["training_data"] | {"generated": _count_generated(history)},
        "beyond_shared_task": bool(
            paths.ratings or paths.held_out or settings.extra or settings.dual.judge.models
        ),
        "decoding": {
            "chosen_on": "held-out" if paths.held_out else "dev",
            "f1_there": curve[chosen],
            **{name: tagger.cfg[name] for name in ("threshold", "focus", "decoder")},
        },
        "seconds": round(history.seconds),
        "device": default_device().type,
        "best_epoch": history.best.epoch,
        "epochs": list(map(asdict, history.epochs)),
        **score_splits(nlp, dev, test, tagger.key),
    }
    if panel:
        record["scores"]["panel_auc"], record["panel_auc_by_draw"] = score_panel(nlp, panel)
    if fixed is not None:
        f1 = score_thresholds(tagger, test, [chosen])[chosen]
        record["if_chosen"] = record["decoding"] | {"threshold": chosen, "test_f1": f1}
        record["decoding"] |= {"chosen_on": None, "f1_there": None}
    has_pieces = isinstance(tagger.model.head, PieceHead | NumpyPieceHead)
    if has_pieces and settings.dual.train_size is None:
        record["f1_by_rule"] = {
            name: score_rules(tagger, posts, SKOLTECH_THRESHOLDS)
            for name, posts in [("dev", dev), ("test", test)]
        }
    return record


def _name_models(config: dict[str, Any], key: str) -> str | None:
    return " + ".join(dict.fromkeys(block[key] for block in find_blocks(config, key))) or None


def _count_generated(history: History) -> int:
    return sum(epoch.kept for epoch in history.epochs[: history.best.epoch])


def _train_with_spacy(run: Run, folders: Folders, folder: Path) -> Record:
    """Train and score a system that is a whole spaCy config."""
    start = time.perf_counter()
    with pinning_spacy_transformers():
        nlp = init_nlp(config := run.load_config(folders))
    posts, dev, test = (read_corpus(folders.split(name)) for name in ("train", "dev", "test"))
    last = nlp.pipeline[-1][1]
    if isinstance(last, BaselineTagger):
        decoding = _choose_threshold(nlp, last, dev)
    else:
        (folder / "runs").mkdir(exist_ok=True)
        train(nlp, folder / "runs")
        nlp = load_pipeline(folder / "runs" / "model-best")
        decoding = {"chosen_on": None, "threshold": last.cfg["threshold"]}  # type: ignore[attr-defined]
    seconds = round(time.perf_counter() - start)
    save_pipeline(nlp, folder / "model-best")
    return {
        "system": run.system,
        "train_size": len(posts),
        "encoder": _name_model(run, config, "encoder"),
        "vectors": _name_model(run, config, "tags"),
        "data_seen": {"train": len(posts)},
        "beyond_shared_task": False,
        "decoding": decoding,
        "seconds": seconds,
        "device": "cpu",
        **score_splits(nlp, dev, test),
    }


def _name_model(run: Run, config: Config, kind: str) -> str | None:
    setting = run.recipe.takes.get(kind)
    return Path(dot_to_object(config, setting)).name if setting else None


def _choose_threshold(nlp: Language, tagger: BaselineTagger, dev: list[Post]) -> dict[str, Any]:
    scores = list(map(tagger.baseline.score, nlp.pipe(post.text for post in dev)))
    curve = score_curve(dev, scores)
    threshold = best_threshold(curve)
    nlp.get_pipe_config(tagger.name)["threshold"] = tagger.cfg["threshold"] = threshold
    return {"chosen_on": "dev", "f1_there": curve[threshold], "threshold": threshold}
