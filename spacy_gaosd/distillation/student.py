"""Making the small pipeline, and training it on the teacher's lessons."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional

from ..models.pieces import Pieces
from ..models.tagger import TaggerModel
from ..optimizer import FusedAdamW
from ..pipeline.tagging import find_tagger, with_other_layers
from ..progress import progress_bar
from .lessons import Lesson

_TEXTS_IN_A_BATCH = 192
_LEARN_RATE = 0.006
_TYPE_WEIGHT = 0.3


def make_student(teacher: Language) -> Language:
    """It shares the teacher's settings, lexicon and comment score, which all work on words."""
    student = with_other_layers(
        teacher, encoder="spacy-gaosd.NgramEncoder.v1", head="spacy-gaosd.PieceHead.v1"
    )
    model, taught = find_tagger(student).model, find_tagger(teacher).model
    model.initialize()
    model.comment_score.load_state_dict(taught.comment_score.state_dict())
    return student


def train_student(model: TaggerModel, lessons: Sequence[Lesson], epochs: int) -> float:
    """Return the last epoch's mean loss."""
    shuffled = random.sample(lessons, len(lessons))
    batches = [_as_batch(model, some) for some in minibatch(shuffled, _TEXTS_IN_A_BATCH)]
    optimizer = FusedAdamW(_LEARN_RATE)
    losses: list[float] = []
    with progress_bar("Training the student", epochs * len(batches), "batches") as bar:
        for _ in range(epochs):
            for pieces, targets in random.sample(batches, len(batches)):
                loss = _loss(model, pieces, targets)
                loss.backward()
                optimizer.set_progress((len(losses) + 0.5) / (epochs * len(batches)))
                optimizer.step(model.weights)
                losses.append(loss.item())
                bar.update()
    return float(np.mean(losses[-len(batches) :]))


def _as_batch(model: TaggerModel, lessons: Sequence[Lesson]) -> tuple[Pieces, Tensor]:
    """Rarely, a disguise changes the number of words, and the plain text's targets do not fit."""
    pieces = model.split([lesson.text for lesson in lessons])
    sizes = zip(lessons, np.diff(pieces.cuts), strict=True)
    fitting = [lesson for lesson, size in sizes if len(lesson.targets) == size]
    if len(fitting) < len(lessons):
        pieces = model.split([lesson.text for lesson in fitting])
    rows = np.concatenate([lessons[0].targets[:0], *(lesson.targets for lesson in fitting)])
    return pieces, torch.as_tensor(rows)


def _loss(model: TaggerModel, pieces: Pieces, targets: Tensor) -> Tensor:
    units, types, _ = model.tag(pieces, is_train=True).logits
    toxic, by_type = targets.to(units).split([1, types.shape[1]], dim=1)
    span_loss = functional.binary_cross_entropy_with_logits(units, toxic, reduction="sum")
    # A word's type matters as far as the word is toxic.
    type_loss = -(toxic * by_type * types.log_softmax(-1)).sum()
    return (span_loss + _TYPE_WEIGHT * type_loss) / max(1, len(units))
