"""A CRF on each token's word, part of speech and shape, and on its two neighbours'."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, Token

from ...core.decoding import UnitScores
from ...core.errors import InputError, require_extra, require_range
from ...core.offsets import Range, RangeArray, as_range_array, overlapping_range
from .component import Baseline

_TOXIC, _SAFE = "toxic", "safe"


class FeatureCRF(Baseline):
    """A CRF baseline on token features. Its state is CRFsuite's model file."""

    def __init__(self, l1: float, l2: float, iterations: int) -> None:
        require_range("l1", l1, 0)
        require_range("l2", l2, 0)
        require_range("iterations", iterations, 1)
        require_extra("baselines", "pycrfsuite")
        self._options = {"c1": l1, "c2": l2, "max_iterations": iterations}

    def fit(self, docs: Sequence[Doc], golds: Sequence[list[Range]]) -> None:
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params=self._options, verbose=False)
        for doc, gold in zip(docs, golds, strict=True):
            tokens, ranges = _read_tokens(doc)
            labels = [_TOXIC if span >= 0 else _SAFE for span in overlapping_range(ranges, gold)]
            trainer.append(list_features(tokens), labels)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder, "model")))
            self.state = Path(path).read_bytes()

    def score(self, doc: Doc) -> UnitScores:
        import pycrfsuite

        tokens, ranges = _read_tokens(doc)
        tagger = pycrfsuite.Tagger()
        with tagger.open_inmemory(self.state):
            tagger.set(list_features(tokens))
            marginals = [tagger.marginal(_TOXIC, place) for place in range(len(tokens))]
        return UnitScores(ranges, np.array(marginals))


def list_features(tokens: Sequence[Token]) -> list[list[str]]:
    own = [
        [f"word={one.lower_}", f"pos={one.pos_}", f"digit={one.is_digit}", f"upper={one.is_upper}"]
        for one in tokens
    ]
    padded = [["edge"], *own, ["edge"]]
    return [
        [f"{shift - 1}:{feature}" for shift in range(3) for feature in padded[place + shift]]
        for place in range(len(tokens))
    ]


def _read_tokens(doc: Doc) -> tuple[list[Token], RangeArray]:
    tokens = [token for token in doc if not token.is_space]
    if tokens and not doc.has_annotation("POS"):
        raise InputError("The CRF needs parts of speech. Put a component that sets them before it.")
    return tokens, as_range_array((token.idx, token.idx + len(token)) for token in tokens)
