"""One run of an experiment: train, choose the decoding, and only then score the test set."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..analysis.word_rules import score_rules
from ..data.corpus import read_corpus
from ..dual.history import History
from ..dual.loop import DualRun
from ..dual.splits import read_splits
from ..dual.tagger_training import TaggerTrainer
from ..files import replacing_pipeline
from ..models.heads.piece import PieceHead
from ..pipeline.tagging import find_blocks, find_tagger, load_pipeline
from ..pipeline.threshold import choose_decoding, score_thresholds, set_setting
from ..runtime import default_device
from .plan import Folders, Run
from .records import Record, record_once
from .scoring import score_splits
from .spacy_training import train_with_spacy

# Those of Skoltech's tables 2 and 3.
SKOLTECH_THRESHOLDS = (0.5, 0.6)


def run_experiment(run: Run, folders: Folders) -> None:
    folder, path = folders.output / run.name, folders.results / f"{run.name}.json"
    train = train_with_spacy if run.recipe.config else _train_in_the_loop
    if record_once(path, run.identity, folder, lambda: train(run, folders, folder)):
        # Each checkpoint takes about a gigabyte.
        for name in ("runs", "model-trained"):
            shutil.rmtree(folder / name, ignore_errors=True)


def _train_in_the_loop(run: Run, folders: Folders, folder: Path) -> Record:
    settings, device = run.load_settings(folders), default_device()
    trainer = TaggerTrainer(settings)
    splits = read_splits(settings, trainer.tagger.key)
    history = DualRun(
        settings,
        trainer,
        splits,
        device,
        output=folder,
        generated=folder / "generated",
        generators=folders.generators,
    ).train()

    nlp, paths = load_pipeline(folder / "model-trained"), settings.paths
    tagger = find_tagger(nlp)
    tagger.model.torch_module.to(device)
    tuning = read_corpus(paths.held_out, tagger.key) if paths.held_out else splits.dev
    curve = choose_decoding(nlp, tuning)
    chosen = tagger.cfg["threshold"]
    if run.recipe.threshold is not None:
        set_setting(nlp, "threshold", run.recipe.threshold)
    with replacing_pipeline(folder / "model-best") as draft:
        nlp.to_disk(draft)

    assert paths.test
    test = read_corpus(paths.test, tagger.key)
    config = nlp.config.interpolate()["components"]
    record: Record = {
        "system": run.system,
        "train_size": len(splits.originals),
        "encoder": _name_models(config, "name"),
        "vectors": _name_models(config, "vectors"),
        "data_seen": nlp.meta["training_data"] | {"generated": _count_generated(history)},
        "beyond_shared_task": bool(paths.ratings or paths.held_out or splits.extra),
        "decoding": {
            "chosen_on": "held-out" if paths.held_out else "dev",
            "f1_there": curve[chosen],
            **{name: tagger.cfg[name] for name in ("threshold", "focus", "decoder")},
        },
        "seconds": round(history.seconds),
        "device": device.type,
        "best_epoch": history.best.epoch,
        "epochs": list(map(asdict, history.epochs)),
        **score_splits(nlp, splits.dev, test, tagger.key),
    }
    if run.recipe.threshold is not None:
        f1 = score_thresholds(tagger, test, [chosen])[chosen]
        record["if_chosen"] = record["decoding"] | {"threshold": chosen, "test_f1": f1}
        record["decoding"] |= {"chosen_on": None, "f1_there": None}
    if isinstance(tagger.model.head, PieceHead) and settings.dual.train_size is None:
        record["f1_by_rule"] = {
            name: score_rules(tagger, posts, SKOLTECH_THRESHOLDS)
            for name, posts in [("dev", splits.dev), ("test", test)]
        }
    return record


def _name_models(config: dict[str, Any], key: str) -> str | None:
    return " + ".join(dict.fromkeys(block[key] for block in find_blocks(config, key))) or None


def _count_generated(history: History) -> int:
    return sum(epoch.kept for epoch in history.epochs[: history.best.epoch])
