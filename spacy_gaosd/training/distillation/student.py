"""A small pipeline, and how it learns a teacher's lessons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.util import load_model_from_config, minibatch
from torch import Tensor
from torch.nn import functional

from ...core.errors import InputError
from ...core.languages import ANY_LANGUAGE
from ...core.posts import Post
from ...core.progress import progress_bar
from ...core.ragged import RaggedText
from ...models.devices import seed_stage
from ...models.encoders.ngrams import TorchNgramEncoder
from ...models.optimizer import FusedAdamW
from ...models.tagger import TorchTagger
from ...pipeline.loading import copy_pipeline, find_tagger, load_pipeline
from ..compression import with_other_layers
from ..resuming import Stateful, StepSaves
from ..teacher.lessons import Lesson
from .course import list_real, plan_epochs
from .word_vectors import start_table

_TYPE_WEIGHT = 0.3
# The loss weights of a sentence's labels, relative to that of one piece.
_TOXIC_WEIGHT, _KIND_WEIGHT = 5.0, 1.0
# Above 1, the order of the teacher's lowest scores counts too.
_TEMPERATURE = 2.0
# At the full learning rate, a trained student would forget what it is not shown again.
_PACE_IF_TRAINED = 1 / 3


class Recipe(NamedTuple):
    """How to train a student."""

    encoder: str  # A Hugging Face name or folder, or "" for the n-gram encoder.
    epochs: int
    seed: int
    vectors: str = ""  # A Hugging Face encoder, from whose word vectors the n-gram encoder starts.
    start: str = ""  # A student to train further, in place of a new one.


def for_any_language(pattern: Language, posts: Sequence[Post]) -> Language:
    """Return an untrained, language-neutral pipeline like `pattern`, with these posts' lexicon."""
    nlp = load_model_from_config(pattern.config.merge({"nlp": {"lang": ANY_LANGUAGE}}))
    find_tagger(nlp).model.learn_lexicon(posts)
    return nlp


def make_student(pattern: Language, recipe: Recipe) -> Language:
    """Return a new student with `pattern`'s settings, lexicon and any word-based comment score."""
    if recipe.start:
        return _load_student(recipe.start, pattern)
    settings = find_tagger(pattern).model.settings
    reads_summary = settings.comment_score == "summary" or len(settings.comment_labels) > 1
    if reads_summary and not settings.reads_sentences:
        raise InputError(
            "Distilling cannot carry over a comment score that reads the text's summary."
        )
    encoder: dict[str, Any] = {"@architectures": "spacy-gaosd.NgramEncoder.v1", "mixers": 2}
    if recipe.encoder:
        encoder = {
            "@architectures": "spacy-gaosd.TransformerEncoder.v1",
            "name": recipe.encoder,
            "freeze_embeddings": False,
            # Soft labels need no dropout, and drawing it is slow on a CPU.
            "transformer_config": {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0},
        }
    seed_stage(recipe.seed, "student")
    head = {"@architectures": "spacy-gaosd.PieceHead.v1"}
    student = with_other_layers(pattern, {"encoder": encoder, "head": head})
    model = find_tagger(student).trainable_model()
    model.initialize()
    if not settings.reads_sentences:
        taught = find_tagger(copy_pipeline(pattern)).trainable_model()
        model.heads["comment"].load_state_dict(taught.heads["comment"].state_dict())
    return student


def _load_student(name: str, pattern: Language) -> Language:
    student = load_pipeline(name)
    own, wanted = (find_tagger(one).model.settings for one in (student, pattern))
    if own != wanted:
        raise InputError(f"{name} cannot be trained further, as it is no student of this teacher.")
    return student


def train_student(
    model: TorchTagger, lessons: Mapping[str, Sequence[Lesson]], recipe: Recipe, folder: Path
) -> float:
    """Train, resuming from any save in `folder`, and return the last epoch's mean loss."""
    if recipe.vectors:
        texts = (one.text for one in list_real(lessons))
        start_table(model.encoder.module.table, recipe.vectors, texts)
    model.use_gpu()
    optimizer = _make_optimizer(model, recipe)
    parts: list[Stateful] = [model.torch_module, optimizer.torch_optimizer(model.weights)]
    saves = StepSaves(folder, _identify(lessons, model, recipe), parts)
    with progress_bar("Training the student", 100, "%") as bar:
        for progress, batch in saves.remaining(_list_batches(lessons, model, recipe)):
            loss = _loss(model, batch)
            loss.backward()
            optimizer.set_progress(progress)
            optimizer.step(model.weights)
            saves.losses.append(loss.item())
            bar.update(int(100 * progress) - bar.n)
    saves.discard()
    return float(np.mean(saves.losses[-len(saves.losses) // recipe.epochs :]))


def _make_optimizer(model: TorchTagger, recipe: Recipe) -> FusedAdamW:
    pace = _PACE_IF_TRAINED if recipe.start else 1
    if isinstance(model.encoder, TorchNgramEncoder):
        return FusedAdamW(0.006 * pace)
    return FusedAdamW(0.00015 * pace, new_weights_factor=7, warmup=0.03)


def _list_batches(
    lessons: Mapping[str, Sequence[Lesson]], model: TorchTagger, recipe: Recipe
) -> Iterator[tuple[float, list[Lesson]]]:
    """Yield each batch, paired with the share of the training that is done."""
    size = 384 if isinstance(model.encoder, TorchNgramEncoder) else 96
    for number, epoch in enumerate(islice(plan_epochs(lessons, model, recipe.seed), recipe.epochs)):
        batches = [*minibatch(epoch, size)]
        for step, batch in enumerate(batches):
            yield (number + (step + 0.5) / len(batches)) / recipe.epochs, batch


def _identify(
    lessons: Mapping[str, Sequence[Lesson]], model: TorchTagger, recipe: Recipe
) -> Iterator[bytes]:
    yield repr((recipe, model.settings)).encode()
    for lesson in (one for own in lessons.values() for one in own):
        yield lesson.text.encode() + lesson.logits.tobytes() + lesson.words.tobytes()


def _loss(model: TorchTagger, lessons: Sequence[Lesson]) -> Tensor:
    """Return the distillation loss on words, span types and sentences, as a mean per piece."""
    settings = model.settings
    pieces = model.split_joined(RaggedText.of([one.text for one in lessons]))
    units, types, comments = model.tag(pieces, is_train=True).logits

    own_words = np.searchsorted(pieces.words[:, 1], pieces.ranges[:, 0], side="right")
    targets = np.concatenate([one.words for one in lessons]).take(own_words, 0, mode="clip")
    marked, by_type = torch.as_tensor(targets).to(units).split([1, types.shape[1]], dim=1)
    logits = torch.as_tensor(np.array([one.logits for one in lessons])).to(units)
    is_known, marked = ~marked.isnan(), marked.nan_to_num()
    losses = functional.binary_cross_entropy_with_logits(units, marked, is_known, reduction="none")
    # A word's type matters as far as the word is marked.
    losses = losses - _TYPE_WEIGHT * marked * (by_type * types.log_softmax(-1)).sum(1, keepdim=True)
    loss = losses.sum()
    if settings.reads_sentences:
        weights = logits.new_tensor([_TOXIC_WEIGHT] + [_KIND_WEIGHT] * (logits.shape[1] - 1))
        loss += _TEMPERATURE**2 * functional.binary_cross_entropy_with_logits(
            comments / _TEMPERATURE,
            (logits.nan_to_num() / _TEMPERATURE).sigmoid(),
            weights * ~logits.isnan(),
            reduction="sum",
        )
    return loss / max(1, len(units))
