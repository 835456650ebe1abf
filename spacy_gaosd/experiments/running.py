"""One run of an experiment: train, choose the decoding, and only then score the test set."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.training import Example

from ..data.corpus import read_corpus, to_doc
from ..dual.history import History
from ..dual.loop import DualRun
from ..dual.splits import read_splits
from ..dual.tagger_training import TaggerTrainer
from ..files import replacing_pipeline
from ..metrics import score_post
from ..pipeline.tagging import find_tagger, list_encoders, load_pipeline
from ..pipeline.threshold import choose_decoding
from ..posts import Post
from ..runtime import default_device
from ..span_groups import read_ranges
from .plan import Run
from .records import Record, pack_f1s, record_once


class Folders(NamedTuple):
    config: Path
    corpus: Path
    output: Path
    results: Path

    @property
    def generators(self) -> Path:
        return self.output / "generators"


def run_experiment(run: Run, folders: Folders) -> None:
    folder, path = folders.output / run.name, folders.results / f"{run.name}.json"
    if record_once(path, run.identity, folder, lambda: _train_and_score(run, folders, folder)):
        # Each checkpoint takes about a gigabyte.
        shutil.rmtree(folder / "runs")
        shutil.rmtree(folder / "model-trained")


def _train_and_score(run: Run, folders: Folders, folder: Path) -> Record:
    settings, device = run.load_settings(folders.config, folders.corpus), default_device()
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
    with replacing_pipeline(folder / "model-best") as draft:
        nlp.to_disk(draft)

    assert paths.test
    scores, f1s = score_pipeline(nlp, read_corpus(paths.test, tagger.key))
    names = [one.get("name", one["@architectures"]) for one in list_encoders(nlp)]
    return {
        "system": run.system,
        "train_size": len(splits.originals),
        "encoder": " + ".join(dict.fromkeys(names)),
        "data_seen": nlp.meta["training_data"] | {"generated": _count_generated(history)},
        "beyond_shared_task": bool(paths.ratings or paths.held_out or splits.extra),
        "scores": scores,
        "dev_scores": score_pipeline(nlp, splits.dev)[0],
        "decoding": {
            "chosen_on": "held-out" if paths.held_out else "dev",
            "f1_there": curve[tagger.cfg["threshold"]],
            **{name: tagger.cfg[name] for name in ("threshold", "focus", "decoder")},
        },
        "seconds": round(history.seconds),
        "device": device.type,
        "best_epoch": history.best.epoch,
        "epochs": list(map(asdict, history.epochs)),
        "f1_by_post": pack_f1s(f1s),
    }


def score_pipeline(nlp: Language, posts: Sequence[Post]) -> tuple[dict[str, float], list[float]]:
    """The scores that `spacy evaluate` gives, and each post's character F1, from one pass."""
    tagger, docs = find_tagger(nlp), nlp.pipe(post.text for post in posts)
    examples = [
        Example(doc, to_doc(post, tagger.key)) for doc, post in zip(docs, posts, strict=True)
    ]
    scores = {
        name: value for name, value in tagger.score(examples).items() if "per_type" not in name
    }
    return scores, [
        score_post(read_ranges(example.predicted, tagger.key), post.ranges).f1
        for example, post in zip(examples, posts, strict=True)
    ]


def _count_generated(history: History) -> int:
    return sum(epoch.kept for epoch in history.epochs[: history.best.epoch])
