"""What `augment` adds to spaCy's own components, beside swapping spans."""

import random
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.training import Example

from ...core.errors import InputError, require_range
from ...core.languages import ENGLISH
from ...core.metrics import score_posts
from ...core.offsets import merge_ranges
from ...core.posts import fingerprint
from ...formats.corpus import read_docs, write_docs
from ...formats.span_groups import SPANS_KEY, read_ranges
from ...training.augmenting import documents
from ...training.augmenting.augmentation import augment
from ...training.augmenting.swapping import list_spans, swap_spans
from ...training.data.assets import Asset, fetch, find_data_folder, is_intact
from ...training.data.downloads import Downloader
from .records import Record

# The corpora that each system trains on, beside the real one.
SYSTEMS = {"none": [], "swap": ["swap"], "augment": ["augment"], "both": ["swap", "augment"]}
_WNUT = (
    "https://raw.githubusercontent.com/leondz/emerging_entities_17/"
    "e52a2d2a71ac1a051ca2d532eef28653c5c02603"
)
_WNUT_FILES = {
    "wnut17train.conll": "c213127d9438fb2c64fe0fabe8644489",
    "emerging.dev.conll": "29ad3845ac26a060fa3eecce3eb6c0fb",
    "emerging.test.annotated": "811aac4001facfa08a1b56ee0a9c094a",
}


class Task(NamedTuple):
    train: list[Doc]
    dev: list[Doc]
    test: list[Doc]
    spans_key: str | None  # None for entities.


def read_task(name: str, corpus: Path, assets: Path) -> tuple[Task, int]:
    """Return the data and the number of training texts for a task name such as `wnut-200`."""
    data, _, size = name.partition("-")
    if data not in ("wnut", "semeval") or not size.isdecimal():
        raise InputError(f"A task is wnut or semeval and a size, such as wnut-200, not {name!r}.")
    task = _read_wnut(assets) if data == "wnut" else _read_semeval(corpus)
    require_range(f"The size of {data}", int(size), 1, len(task.train))
    return task, int(size)


def _read_wnut(assets: Path) -> Task:
    folder, splits = Path("wnut17"), []
    for name, md5 in _WNUT_FILES.items():
        asset = Asset(assets / folder / name, f"{_WNUT}/{name}", md5, True, folder=folder)
        if not is_intact(asset):
            fetch(asset, find_data_folder(), Downloader())
        splits.append([*_read_conll(asset.path)])
    return Task(splits[0], splits[1], splits[2], None)


def _read_conll(path: Path) -> Iterator[Doc]:
    vocab, rows = spacy.blank(ENGLISH).vocab, []
    for line in [*path.read_text(encoding="utf-8").split("\n"), ""]:
        if line.strip():
            rows.append(line.rsplit("\t", 1))
        elif rows:
            words, tags = zip(*rows, strict=True)
            # A few of the test file's tokens list several raters' tags.
            yield Doc(vocab, [*words], ents=[tag.strip().partition(",")[0] for tag in tags])
            rows = []


def _read_semeval(corpus: Path) -> Task:
    """Read SemEval, with the held-out posts as dev, as dev's spans are far longer than test's."""
    train_docs, dev, test = (
        read_docs(corpus / f"{v}.spacy") for v in ("train", "held-out", "test")
    )
    aside = {fingerprint(doc.text) for doc in [*dev, *test]}
    return Task([v for v in train_docs if fingerprint(v.text) not in aside], dev, test, SPANS_KEY)


class Comparison(NamedTuple):
    """One seed's comparison of a spaCy component trained with each kind of added data."""

    task: Task
    size: int
    seed: int
    steps: int
    generator: str
    folder: Path

    def run(self) -> Record:
        """Train each system for the same steps, and score the model that did best on dev."""
        added = self.write_corpora()
        scores = {name: self.score(self.train(name, own)) for name, own in SYSTEMS.items()}
        return {"added": added, "scores": scores}

    def write_corpora(self) -> int:
        """Write the real, dev, augmented and swapped corpora. Return how many `augment` wrote."""
        rng, key, real = random.Random(self.seed), self.task.spans_key, self.folder / "real.spacy"
        write_docs(real, rng.sample(self.task.train, self.size), with_ents=not key)
        write_docs(self.folder / "dev.spacy", self.task.dev, with_ents=not key)
        place: dict[str, Any] = {"ents": key is None, "spans_key": key or ""}
        count = augment(
            real, self.folder / "augment.spacy", seed=self.seed, generator=self.generator, **place
        ).written
        posts = documents.read_labelled(real, key)
        sentences = [one for post in posts for one in documents.list_marked_sentences(post)]
        nlp, swapped = spacy.blank(ENGLISH), swap_spans(sentences, list_spans(sentences), rng)
        docs = filter(None, (documents.to_labelled_doc(nlp, one, key) for one in swapped))
        write_docs(self.folder / "swap.spacy", islice(docs, count), with_ents=not key)
        return count

    def train(self, name: str, corpora: Sequence[str]) -> Path:
        """Train with the CPU config of `spacy init config`, and return the best model's path."""
        key, folder = self.task.spans_key, self.folder / name
        (folder / "train").mkdir(parents=True, exist_ok=True)
        for corpus in ["real", *corpora]:
            shutil.copy(self.folder / f"{corpus}.spacy", folder / "train")
        config = init_config(lang=ENGLISH, pipeline=["spancat" if key else "ner"], silent=True)
        if key:
            config["components"]["spancat"]["spans_key"] = key
            weights = config["training"]["score_weights"]
            weights.update(dict.fromkeys(weights), **{f"spans_{key}_f": 1.0})
        config.to_disk(folder / "config.cfg")
        changes = {"paths.train": folder / "train", "paths.dev": self.folder / "dev.spacy"}
        overrides = {setting: str(path) for setting, path in changes.items()}
        steps = {"training.max_steps": self.steps, "training.patience": 0, "system.seed": self.seed}
        train(folder / "config.cfg", folder, overrides=overrides | steps)
        return folder / "model-best"

    def score(self, model: Path) -> dict[str, float]:
        nlp = spacy.load(model)
        return {"dev": self._f1(nlp, self.task.dev), "test": self._f1(nlp, self.task.test)}

    def _f1(self, nlp: spacy.Language, gold: Sequence[Doc]) -> float:
        """Return the task's F1: on exact entities for WNUT-17, and on characters for SemEval."""
        if (key := self.task.spans_key) is None:
            return nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in gold])["ents_f"]
        found = (doc.spans[key] for doc in nlp.pipe(doc.text for doc in gold))
        ranges = (merge_ranges((one.start_char, one.end_char) for one in own) for own in found)
        return score_posts(ranges, (read_ranges(doc, key) for doc in gold)).f1


def format_comparison(records: Sequence[Mapping]) -> Iterator[str]:
    """Yield a line for each system, with its mean F1 over the seeds and the standard deviation."""
    for system in SYSTEMS:
        figures = []
        for split in ("dev", "test"):
            own = [100 * record["scores"][system][split] for record in records]
            figures.append(f"{split} {fmean(own):5.1f} ± {stdev(own) if own[1:] else 0:.1f}")
        yield f"  {system:<9}{', '.join(figures)}"
