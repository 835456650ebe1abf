"""Fine-tuning a pipeline on a site's own labelled posts."""

import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from spacy.language import Language

from ..core.disguises.lexicon import Lexicon
from ..core.errors import InputError, require_range
from ..core.intervals import Mean, Rate
from ..core.metrics import score_post
from ..core.posts import Post, text_hash
from ..formats.corpus import read_corpus
from ..formats.files import require_replaceable_by_pipeline, save_pipeline
from ..moderation.probes import probe_groups
from ..moderation.templates import read_groups
from ..pipeline.loading import ModelSource, analyze_texts, copy_pipeline, find_tagger
from .anchored_trainer import AnchoredTrainer
from .data.synthetic import write_sentences
from .gaosd.loop import DualRun
from .settings import DualSettings, GeneratorSettings, Paths, RunSettings, Training
from .splits import Extra, Splits

_FEWEST_POSTS = 20
_HELD_OUT_EVERY = 4
# Of each kind, an epoch.
_REPLAYED = 400
_WORDS_IN_A_DRAW = 25
_OPTIMIZER = {"@optimizers": "spacy-gaosd.FusedAdamW.v1", "new_weights_factor": 1.0}


@dataclass
class Scores:
    f1s: list[float]
    unmarked_posts_marked: Rate  # Of the held-out posts that have no gold span.
    harmless_marked: Rate  # Of the audit's sentences.


@dataclass
class Adaptation:
    trained_on: int
    before: Scores
    after: Scores

    @property
    def gain(self) -> Mean:
        return Mean.of(np.subtract(self.after.f1s, self.before.f1s))

    @property
    def has_gain(self) -> bool:
        return self.gain.interval[0] > 0

    def __str__(self) -> str:
        before, after, gain = self.before, self.after, self.gain
        unmarked = before.unmarked_posts_marked, after.unmarked_posts_marked
        rows = [
            ("Character F1", Mean.of(before.f1s), Mean.of(after.f1s)),
            ("Posts with no gold span that get one", *unmarked),
            ("Harmless identity sentences marked", before.harmless_marked, after.harmless_marked),
        ]
        if self.has_gain:
            finding = "The gain is real: its interval is above zero."
        else:
            worse = ", and the new pipeline is worse" if gain.interval[1] < 0 else ""
            finding = f"There is no evidence of a gain{worse}. Keep the pipeline that you have."
        return "\n".join(
            [
                f"Trained on {self.trained_on:,} posts, and held out {len(before.f1s):,}. "
                "With 95% intervals:",
                *(f"{name}\n  before  {old}\n  after   {new}" for name, old, new in rows),
                f"Change in F1: {gain}. {finding}",
            ]
        )


def adapt(
    corpus: str | Path,
    *,
    output: str | Path,
    model: ModelSource = None,
    augment: bool = False,
    generator: str = "distilbert/distilgpt2",
    epochs: int = 6,
    seed: int = 0,
) -> Adaptation:
    """Save a copy of the pipeline, trained further on three quarters of a `.spacy` corpus.

    With `augment`, also train on posts that `generator` learns to write, in the dual loop.
    """
    require_range("epochs", epochs, 1)
    corpus, output = Path(corpus), Path(output)
    require_replaceable_by_pipeline(output, inputs=[corpus, model])
    nlp = copy_pipeline(model)
    tagger = find_tagger(nlp)
    train, held_out = _split(corpus, read_corpus(corpus, tagger.key))
    rate = tagger.trainable_model().encoder.fine_tuning_rate
    settings = RunSettings(
        "adapt",
        nlp.config,
        Paths(train=corpus, dev=corpus),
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
        before = _score(nlp, held_out)
        DualRun(settings, work, work / "text", trainer=trainer, splits=splits).train()
        adapted = copy_pipeline(work / "model-trained")
    save_pipeline(adapted, output)
    return Adaptation(len(train), before, _score(adapted, held_out))


def _split(corpus: Path, posts: Sequence[Post]) -> tuple[list[Post], list[Post]]:
    """By a hash of the text, so that copies of a post fall on the same side."""
    train: list[Post] = []
    held_out: list[Post] = []
    for post in posts:
        if post.has_span_labels:
            (train if text_hash(post.text) % _HELD_OUT_EVERY else held_out).append(post)
    if len(train) + len(held_out) < _FEWEST_POSTS or not held_out:
        raise InputError(
            f"{corpus} has {len(train) + len(held_out)} labelled posts. Adapting needs at least "
            f"{_FEWEST_POSTS} different ones, and a few hundred to show a gain."
        )
    return train, held_out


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


def _score(nlp: Language, posts: Sequence[Post]) -> Scores:
    results = analyze_texts(nlp, [post.text for post in posts], "Held out")
    pairs = [(result.ranges, post.ranges) for result, post in zip(results, posts, strict=True)]
    groups = probe_groups(nlp, [group for group in read_groups() if group.is_held_out])
    return Scores(
        [score_post(*pair).f1 for pair in pairs],
        Rate.of(found for found, gold in pairs if not gold),
        Rate.pooled([rates.harmless_marked for rates in groups.values()]),
    )
