"""Training the tagger, one epoch at a time."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.util import load_model_from_config, minibatch
from thinc.api import set_dropout_rate
from torch.optim.swa_utils import AveragedModel

from .. import __version__
from ..core.errors import InputError
from ..core.posts import Post
from ..core.progress import progress_bar
from ..models.devices import seed_stage
from ..pipeline.loading import analyze_texts, find_tagger
from ..pipeline.thresholds import THRESHOLDS, score_thresholds
from .batches import counted_batches, shuffled_batches
from .resuming import Stateful, StepSaves
from .settings import RunSettings, find_blocks
from .splits import Splits

_CONTROL_TOKENS = 2


class TaggerTrainer:
    """Builds the tagger's pipeline from a run's settings, and trains and scores it."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        seed_stage(settings.training.seed, "tagger")
        self._optimizer = settings.make_optimizer()
        self.nlp = load_model_from_config(settings.pipeline, auto_fill=True)
        self.tagger = find_tagger(self.nlp)
        self.tagger.trainable_model()
        # Where a long epoch is saved as it goes.
        self.saves_folder: Path | None = None
        if len(self.nlp.pipeline) > 1:
            raise InputError(
                "The dual loop trains toxic_spancat alone. Add other components later."
            )

    def initialize(self, splits: Splits) -> None:
        self.nlp.initialize(sgd=self._optimizer)
        self.tagger.model.learn_lexicon(splits.training_posts)
        self.tagger.model.use_gpu()
        self.nlp.meta.update(
            description="Marks the words that make an English comment offensive.",
            languages=self.nlp.meta.get("languages", [self.nlp.lang]),
            # Left to itself, `spacy package` would rule out later releases.
            requirements=[f"spacy-gaosd>={__version__}"],
        )
        for key in ("name", "vectors"):
            for block in find_blocks(self.nlp.get_pipe_config(self.tagger.name), key):
                if Path(block[key]).is_dir():
                    # A saved pipeline has the weights, and must not give away a local path.
                    block[key] = Path(block[key]).resolve().name

    def record_data(self, counts: dict[str, int]) -> None:
        self.nlp.meta["training_data"] = counts

    def state(self) -> dict[str, Stateful]:
        """Return the parts that a checkpoint must save, by name."""
        model = self.tagger.model
        return {
            "tagger": model.torch_module,
            "tagger_optimizer": self._optimizer.torch_optimizer(model.weights),
        }

    def train_epoch(self, posts: Sequence[Post], epoch: int) -> list[float]:
        """Train for one pass over the posts, and return each step's loss."""
        dual, model = self._settings.dual, self.tagger.model
        stage, epochs_done = dual.place_of(epoch)
        model.trains_head_only = stage.head_only
        set_dropout_rate(model, self._settings.training.dropout)
        lengths = [
            size + _CONTROL_TOKENS
            for some in minibatch(posts, 1000)
            for size in np.diff(model.split([post.text for post in some]).cuts).tolist()
        ]
        if dual.batches:
            batches = counted_batches(lengths, dual.batches)
        else:
            batches = shuffled_batches(lengths, dual.batch_pieces)
        averaged_steps = dual.average_share * len(batches) if epoch == dual.epochs else 0
        module = model.torch_module
        average = AveragedModel(module) if averaged_steps >= 1 else None
        parts = [*self.state().values(), *([average] if average else [])]
        saves = StepSaves(self.saves_folder, (repr(one).encode() for one in [epoch, *posts]), parts)
        with progress_bar(f"Epoch {epoch}/{dual.epochs}", len(batches), "batches") as bar:
            for step, batch in saves.remaining(enumerate(batches)):
                saves.losses.append(self._backpropagate([posts[index] for index in batch]))
                if not math.isfinite(saves.losses[-1]):
                    raise InputError("The tagger diverged. Lower training.optimizer.learn_rate.")
                self._optimizer.set_progress(
                    (epochs_done + (step + 0.5) / len(batches)) / stage.epochs
                )
                self._optimizer.step(model.weights)
                if average and len(batches) - step <= averaged_steps:
                    average.update_parameters(module)
                bar.update(step + 1 - bar.n)
        if average:
            module.load_state_dict(average.module.state_dict())
        model.trains_head_only = False
        return saves.losses

    def _backpropagate(self, posts: Sequence[Post]) -> float:
        tagged, backprop = self.tagger.model.begin_update([post.text for post in posts])
        loss, gradient = self.tagger.model.get_loss(tagged, posts)
        backprop(gradient)
        return loss

    def label(self, posts: Sequence[Post]) -> list[Post]:
        """Give the posts the tagger's own spans, and leave out those where it finds none."""
        texts, weight = [post.text for post in posts], self._settings.dual.sample_weight
        return [
            Post(text, result.ranges, weight=weight)
            for text, result in zip(texts, analyze_texts(self.nlp, texts, "Labelling"), strict=True)
            if result.ranges
        ]

    def score(self, posts: Sequence[Post], threshold: float | None) -> float:
        """Return the character F1 at this threshold or, with None, at the best threshold."""
        thresholds = THRESHOLDS if threshold is None else [threshold]
        return max(score_thresholds(self.tagger, posts, thresholds).values())
