"""The tagger's side of the loop."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from spacy.training import Example
from spacy.util import load_model_from_config

from .. import __version__
from ..batching import shuffled_batches
from ..data.corpus import to_doc
from ..errors import InputError
from ..pipeline.tagging import find_tagger
from ..pipeline.threshold import score_thresholds
from ..posts import Post
from ..progress import progress_bar
from .checkpoint import Stateful
from .settings import RunSettings
from .splits import Splits


class TaggerTrainer:
    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._optimizer = settings.make_optimizer()
        self.nlp = load_model_from_config(settings.pipeline, auto_fill=True)
        self.tagger = find_tagger(self.nlp)
        if len(self.nlp.pipeline) > 1:
            raise InputError(
                "The dual loop trains toxic_spancat alone. Add other components later."
            )

    def initialize(self, splits: Splits, device: torch.device) -> None:
        self.nlp.initialize(sgd=self._optimizer)
        self.tagger.model.learn_lexicon(splits.training_posts)
        self.tagger.model.torch_module.to(device)
        self.nlp.meta.update(
            description="Marks the words that make an English comment offensive.",
            # Left to itself, `spacy package` would rule out later releases.
            requirements=[f"spacy-gaosd>={__version__}"],
        )
        encoder = self.nlp.get_pipe_config(self.tagger.name)["model"]["encoder"]
        if Path(encoder["name"]).is_dir():
            # A saved pipeline has the weights, and must not give away a local path.
            encoder["name"] = Path(encoder["name"]).resolve().name

    def state(self) -> dict[str, Stateful]:
        model = self.tagger.model
        return {
            "tagger": model.torch_module,
            "tagger_optimizer": self._optimizer.torch_optimizer(model.weights),
        }

    def train_epoch(self, posts: Sequence[Post], epoch: int) -> float:
        """Return the mean loss of the batches."""
        dual, dropout = self._settings.dual, self._settings.training.dropout
        encoder = self.tagger.model.encoder
        lengths = encoder.lengths(self.tagger.model.split([post.text for post in posts]))
        batches = shuffled_batches(lengths, dual.batch_pieces)
        losses = []
        with progress_bar(f"Epoch {epoch}/{dual.epochs}", len(batches), "batches") as bar:
            for step, batch in enumerate(batches):
                docs = [to_doc(posts[index], self.tagger.key) for index in batch]
                examples = [Example(doc, doc) for doc in docs]
                self._optimizer.set_progress(
                    (epoch - 1 + (step + 0.5) / len(batches)) / dual.epochs
                )
                logged = self.tagger.update(examples, drop=dropout, sgd=self._optimizer)
                losses.append(logged[self.tagger.name])
                if not math.isfinite(losses[-1]):
                    raise InputError("The tagger diverged. Lower training.optimizer.learn_rate.")
                bar.update()
        return fmean(losses)

    def score(self, posts: Sequence[Post]) -> float:
        """Character F1 at the best threshold, as the threshold is chosen after training."""
        return max(score_thresholds(self.tagger, posts).values())
