"""A run of a system that is a whole spaCy config, which `spacy train` trains."""

import time
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import dot_to_object
from thinc.api import Config

from ..baselines.component import BaselineTagger
from ..data.corpus import read_corpus
from ..files import replacing_pipeline
from ..pipeline.tagging import load_pipeline
from ..pipeline.threshold import best_threshold, score_curve
from ..posts import Post
from .plan import Folders, Run
from .records import Record
from .scoring import score_splits


def train_with_spacy(run: Run, folders: Folders, folder: Path) -> Record:
    start = time.perf_counter()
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
    with replacing_pipeline(folder / "model-best") as draft:
        nlp.to_disk(draft)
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
