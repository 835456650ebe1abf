"""Fine-tuning a pipeline on a site's own marked posts."""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ...core.disguises.lexicon import Lexicon
from ...core.posts import Post
from ...pipeline.loading import copy_pipeline, find_tagger
from ..data.synthetic import write_sentences
from ..gaosd.loop import DualRun
from ..settings import DualSettings, GeneratorSettings, Paths, RunSettings, Training
from ..splits import Extra, Splits
from .anchored_trainer import AnchoredTrainer

# Of each kind, an epoch.
_REPLAYED = 400
_WORDS_IN_A_DRAW = 25
_OPTIMIZER = {"@optimizers": "spacy-gaosd.FusedAdamW.v1", "new_weights_factor": 1.0}


def fine_tune(
    nlp: Language,
    train: list[Post],
    held_out: list[Post],
    *,
    augment: bool,
    generator: str,
    epochs: int,
    seed: int,
) -> Language:
    """With `augment`, also train on the posts that `generator` learns to write."""
    tagger = find_tagger(nlp)
    rate = tagger.trainable_model().encoder.fine_tuning_rate
    settings = RunSettings(
        "adapt",
        nlp.config,
        Paths(train=Path(), dev=Path()),
        Training(seed=seed, dropout=0.1, optimizer=_OPTIMIZER | {"learn_rate": rate}),
        GeneratorSettings(
            name=generator,
            max_pieces=64,
            common_pieces=8000,
            freeze_embeddings=True,
            learn_rate=2e-4,
            batch_pieces=512,
        ),
        DualSettings(
            epochs=epochs,
            patience=epochs,
            batch_pieces=512,
            samples=None if augment else 0,
            reinforce_samples=64,
        ),
        extra={},
    )
    replay = _texts_to_replay(tagger.model.attrs["lexicon"], train, _REPLAYED * epochs, seed)
    # The best epoch is chosen on the training posts, so the held-out ones choose nothing.
    splits = Splits(train, train, held_out, {"replay": Extra(replay, len(replay) // epochs)})

    # The tuned generator and its text go when this folder does.
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        trainer = AnchoredTrainer(settings, nlp)
        DualRun(settings, work, work / "text", trainer=trainer, splits=splits).train()
        return copy_pipeline(work / "model-trained")


def _texts_to_replay(lexicon: Lexicon, train: Sequence[Post], count: int, seed: int) -> list[Post]:
    """Texts on which the scores are to stay as they are. The training data is not at hand.

    Random draws from the pipeline's lexicon stand in for it: they have its words, if no grammar.
    """
    rng = random.Random(seed)
    texts = [post.text for post in rng.choices(list(write_sentences()), k=count)]
    taught = set(Lexicon.learn(train).rude) - set(lexicon.rude)
    if words := [word for word in lexicon.counts if word not in taught]:
        weights = [lexicon.count(word) ** 0.75 for word in words]
        drawn = rng.choices(words, weights, k=count * _WORDS_IN_A_DRAW)
        texts += [" ".join(drawn[index::count]) for index in range(count)]
    texts += rng.choices([_without_spans(post) for post in train], k=count)
    rng.shuffle(texts)
    return [Post(text, [], has_span_labels=False) for text in texts]


def _without_spans(post: Post) -> str:
    bounds = [0, *(bound for span in sorted(post.ranges) for bound in span), len(post.text)]
    return "".join(post.text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True))
