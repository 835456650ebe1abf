"""The `toxic_baseline` component."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import ensure_path

from ...core.decoding import UnitScores, decode
from ...core.errors import InputError, require_known_format, require_range
from ...core.offsets import Range
from ...formats.span_groups import make_group, read_ranges, require_gold

BASELINE_FORMAT = 1


class Baseline(ABC):
    """A model that is fitted in one go, and scores each word of a doc."""

    # What it has learnt, in types that msgpack can hold. None until it is fitted.
    state: Any = None

    @abstractmethod
    def fit(self, docs: Sequence[Doc], golds: Sequence[list[Range]]) -> None: ...

    @abstractmethod
    def score(self, doc: Doc) -> UnitScores: ...


class BaselineTagger(Pipe):
    """A component that fits a `Baseline` in `initialize`. Only the config saves its settings."""

    def __init__(
        self, baseline: Baseline, name: str, key: str, threshold: float, scorer: Callable | None
    ) -> None:
        require_range("threshold", threshold, 0, 1)
        self.baseline, self.name, self.key, self.scorer = baseline, name, key, scorer
        self.cfg: dict[str, Any] = {"spans_key": key, "threshold": threshold}

    def __call__(self, doc: Doc) -> Doc:
        if self.baseline.state is None:
            raise InputError(f"{self.name} is not fitted. Initialize it with gold spans.")
        ranges, scores = decode(doc.text, self.baseline.score(doc), self.cfg["threshold"])
        doc.spans[self.key] = make_group(
            doc,
            self.key,
            ranges,
            scores=np.array(scores, dtype=np.float32),
            offsets=list(map(list, ranges)),
        )
        return doc

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "BaselineTagger.initialize")
        examples = list(get_examples())
        require_gold((one.reference for one in examples), self.key)
        examples = [one for one in examples if self.key in one.reference.spans]
        golds = [read_ranges(one.reference, self.key) for one in examples]
        if not any(golds):
            raise InputError(f"No doc has a span in doc.spans[{self.key!r}] to learn from.")
        docs: Iterable[Doc] = (one.predicted.copy() for one in examples)
        # Its features may come from the components before it, which are disabled if frozen.
        for _, earlier in takewhile(lambda one: one[1] is not self, nlp.components if nlp else []):
            docs = earlier.pipe(docs) if isinstance(earlier, Pipe) else map(earlier, docs)
        self.baseline.fit(list(docs), golds)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        saved = {"format_version": BASELINE_FORMAT, "state": self.baseline.state}
        return srsly.msgpack_dumps(saved)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.msgpack_loads(bytes_data)
        require_known_format("The pipeline", saved["format_version"], BASELINE_FORMAT)
        self.baseline.state = saved["state"]
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        ensure_path(path).mkdir(exist_ok=True)
        (ensure_path(path) / "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((ensure_path(path) / "model").read_bytes())
