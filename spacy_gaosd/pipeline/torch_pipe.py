"""The base of our trainable components: a training step in torch, and a format version check."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import TrainablePipe
from spacy.training import Example, validate_examples
from thinc.api import Optimizer, set_dropout_rate

from ..core.errors import require_known_format


class TorchPipe(TrainablePipe):
    format_version: int
    model: Any

    def trainable_model(self) -> Any:
        return self.model

    def learnable(self, examples: list[Example]) -> list[Example]:
        """Return the examples to train on. If there are none, the update is skipped."""
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if examples := self.learnable(examples):
            set_dropout_rate(model := self.trainable_model(), drop)
            # The gold offsets belong to the reference's text.
            outputs, backprop = model.begin_update([one.reference.text for one in examples])
            loss, gradient = self.get_loss(examples, outputs)
            backprop(gradient)
            losses[self.name] += loss
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        from ..models.optimizer import FusedAdamW

        if isinstance(sgd, FusedAdamW):
            sgd.step(self.trainable_model().weights)
        else:
            super().finish_update(sgd)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_bytes, bytes_data, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(super().from_disk, path, exclude)

    def _load(self, load: Callable[..., Any], source: object, exclude: Iterable[str]) -> Self:
        """Load the cfg first, so that a newer format is refused before any weights are read."""
        load(source, exclude=[*exclude, "vocab", "model"])
        require_known_format("The pipeline", self.cfg["format_version"], self.format_version)
        return load(source, exclude=[*exclude, "cfg"])
