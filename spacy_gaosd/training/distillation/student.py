"""Training the small pipeline: which texts the teacher labels, and how the student learns them."""

import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly
import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional

from ...core.errors import InputError, loading
from ...core.pieces import Pieces
from ...core.progress import progress_bar
from ...formats.corpus import read_corpus
from ...models.devices import seed_stage
from ...models.optimizer import FusedAdamW
from ...models.tagger import TorchTagger
from ...pipeline.loading import copy_pipeline, find_tagger
from ..compression import with_other_layers
from .augmentation import with_disguised_words, with_renamed_groups, with_swapped_words
from .teacher import SoftLabelled, Teacher

_TEXTS_IN_A_BATCH = 192
_LEARN_RATE = 0.006
_TYPE_WEIGHT = 0.3
# Of a sentence's labels, in words.
_TOXIC_WEIGHT, _KIND_WEIGHT = 4.0, 1.2


class Recipe(NamedTuple):
    swapped: int
    disguised: int
    renamed: int
    epochs: int
    seed: int


def read_texts(folder: Path, *, may_be_empty: bool = False) -> list[str]:
    paths = sorted(folder.rglob("*.spacy"))
    texts = [post.text for path in paths for post in read_corpus(path, may_be_empty=True)]
    for path in sorted(folder.rglob("*.jsonl")):
        with loading(f"texts of {path}"):
            texts += [row["text"] for row in srsly.read_jsonl(path) if "text" in row]
    if not (texts or (may_be_empty and folder.is_dir())):
        raise InputError(f"{folder} has no .spacy or .jsonl file with posts in it.")
    return list(dict.fromkeys(texts))


def distil(
    nlp: Language, real: Sequence[str], generated: Sequence[str], recipe: Recipe, cache: Path
) -> Language:
    tagger, rng = find_tagger(nlp), random.Random(recipe.seed)
    # The student is to learn from the transformer, and not from its own forerunner.
    tagger.model.attrs.pop("screen", None)
    seed_stage(recipe.seed, "student")
    student = make_student(nlp)
    teacher, lexicon = Teacher(tagger, cache), tagger.model.attrs["lexicon"]
    tagger.model.use_gpu()
    known = tagger.model.encoder.subwords.get_vocab()
    vocabulary = sorted({*lexicon.counts, *(w for w in known if w.isascii() and w.isalpha())})

    swapped = list(islice(with_swapped_words(real, lexicon, vocabulary, rng), recipe.swapped))
    pairs = list(islice(with_disguised_words(real, lexicon, rng), recipe.disguised))
    plain = teacher.teach([text for text, _ in pairs], "Disguised texts")
    examples = {
        "real": teacher.teach(real, "Real texts"),
        "generated": teacher.teach(generated, "Generated texts"),
        "swapped": teacher.teach(swapped, "Texts with swapped words"),
        "disguised": [one._replace(text=text) for (_, text), one in zip(pairs, plain, strict=True)],
    }
    renamed = with_renamed_groups(examples["real"], lexicon, vocabulary, rng)
    examples["renamed"] = list(islice(renamed, recipe.renamed))

    everything = [example for own in examples.values() for example in own]
    loss = train_student(find_tagger(student).model, everything, recipe.epochs)
    student.meta["distilled_on"] = {name: len(own) for name, own in examples.items()}
    print(f"Trained on {len(everything):,} texts, to a loss of {loss:.4f}.")
    return student


def make_student(teacher: Language) -> Language:
    """It shares the teacher's settings and lexicon, and any comment score that works on words."""
    settings = find_tagger(teacher).model.settings
    reads_summary = settings.comment_score == "summary" or len(settings.comment_labels) > 1
    if reads_summary and not settings.reads_sentences:
        raise InputError(
            "Distilling cannot carry over a comment score that reads the text's summary."
        )
    student = with_other_layers(
        teacher, encoder="spacy-gaosd.NgramEncoder.v1", head="spacy-gaosd.PieceHead.v1"
    )
    model = find_tagger(student).trainable_model()
    model.initialize()
    if not settings.reads_sentences:
        taught = find_tagger(copy_pipeline(teacher)).trainable_model()
        model.heads["comment"].load_state_dict(taught.heads["comment"].state_dict())
    return student


def train_student(model: TorchTagger, examples: Sequence[SoftLabelled], epochs: int) -> float:
    """Return the last epoch's mean loss."""
    shuffled = random.sample(examples, len(examples))
    batches = [_as_batch(model, some) for some in minibatch(shuffled, _TEXTS_IN_A_BATCH)]
    optimizer = FusedAdamW(_LEARN_RATE)
    losses: list[float] = []
    with progress_bar("Training the student", epochs * len(batches), "batches") as bar:
        for _ in range(epochs):
            for batch in random.sample(batches, len(batches)):
                loss = _loss(model, *batch)
                loss.backward()
                optimizer.set_progress((len(losses) + 0.5) / (epochs * len(batches)))
                optimizer.step(model.weights)
                losses.append(loss.item())
                bar.update()
    return float(np.mean(losses[-len(batches) :]))


def _as_batch(
    model: TorchTagger, examples: Sequence[SoftLabelled]
) -> tuple[Pieces, Tensor, Tensor]:
    """Rarely, a disguise changes the number of words, and the plain text's targets do not fit."""
    pieces = model.split([example.text for example in examples])
    sentences = np.diff(pieces.sentences.by_text) if pieces.sentences else [0] * len(examples)
    fitting = [
        example
        for example, *sizes in zip(examples, np.diff(pieces.cuts), sentences, strict=True)
        if [len(example.targets), len(example.sentences)] == sizes
    ]
    if len(fitting) < len(examples):
        pieces = model.split([example.text for example in fitting])
    words, by_sentence = (
        torch.as_tensor(np.concatenate([examples[0][part][:0], *(one[part] for one in fitting)]))
        for part in (1, 2)
    )
    return pieces, words, by_sentence


def _loss(model: TorchTagger, pieces: Pieces, targets: Tensor, by_sentence: Tensor) -> Tensor:
    _, (units, types, _), _, sentences, _ = model.tag(pieces, is_train=True)
    toxic, by_type = targets.to(units).split([1, types.shape[1]], dim=1)
    span_loss = functional.binary_cross_entropy_with_logits(units, toxic, reduction="sum")
    # A word's type matters as far as the word is toxic.
    type_loss = -(toxic * by_type * types.log_softmax(-1)).sum()
    loss = span_loss + _TYPE_WEIGHT * type_loss
    if sentences is not None:
        weights = sentences.new_tensor([_TOXIC_WEIGHT] + [_KIND_WEIGHT] * (sentences.shape[1] - 1))
        loss += functional.binary_cross_entropy_with_logits(
            sentences, by_sentence.to(sentences), weights, reduction="sum"
        )
    return loss / max(1, len(units))
