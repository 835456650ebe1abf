"""`gaosd adapt`: spans fine-tune the weights, and labels of whole comments fit a site layer."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from spacy.language import Language

from ...core.errors import InputError, require_full_install, require_range
from ...core.intervals import Rate
from ...core.posts import Post, is_toxic
from ...formats.comment_files import ReadOptions, TextKeys
from ...formats.files import require_replaceable_by_pipeline, save_pipeline
from ...moderation.probes import write_probes
from ...moderation.templates import read_groups
from ...pipeline.loading import ModelSource, analyze_texts, copy_pipeline, find_tagger
from .decisions import fold_of, learn_decisions
from .reading import read_posts
from .report import Adaptation, SpanChange

_FEWEST_POSTS = 20


def adapt(
    corpus: str | Path,
    *,
    output: str | Path,
    model: ModelSource = None,
    augment: bool = False,
    generator: str = "distilbert/distilgpt2",
    epochs: int = 6,
    seed: int = 0,
    label_key: str | None = None,
    text_key: TextKeys = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Adaptation:
    """Save a copy of the pipeline that has learnt from decisions, spans or both.

    `corpus` is a labelled table, a folder of them, or a `.spacy` file. With `augment`, fine-tuning
    also uses posts that `generator` learns to write, in the dual loop.
    """
    require_range("epochs", epochs, 1)
    require_replaceable_by_pipeline(Path(output), inputs=[model])
    nlp = copy_pipeline(model)
    options = ReadOptions(text_key, format, encoding, sheet)
    posts, skipped = read_posts(nlp, Path(corpus), options, label_key)
    decided, marked = _divide(nlp, corpus, posts, skipped, augment)
    train, held_out = ([one for one in marked if bool(fold_of(one)) == side] for side in (1, 0))

    # These settings and this site layer stay as they are, whatever becomes of the pipeline's.
    before, harmless_before = find_tagger(nlp).predictor.with_settings(), _probe(nlp)
    if marked:
        require_full_install()
        from .fine_tuning import fine_tune

        nlp = fine_tune(
            copy_pipeline(nlp),
            train,
            held_out,
            augment=augment,
            generator=generator,
            epochs=epochs,
            seed=seed,
        )
    tuned_on = {post.text for post in train}
    flags = learn_decisions(nlp, decided, seed, before, tuned_on) if decided else None
    spans = SpanChange.of(held_out, before, find_tagger(nlp).predictor) if marked else None

    trained_on = len(decided or train)
    nlp.meta["adapted_on"] = nlp.meta.get("adapted_on", 0) + trained_on
    save_pipeline(nlp, Path(output))
    judged = len(flags.is_toxic) if flags else len(held_out)
    return Adaptation(trained_on, judged, spans, flags, [harmless_before, _probe(nlp)], skipped)


def _divide(
    nlp: Language, corpus: object, posts: Sequence[Post], skipped: Counter[str], augment: bool
) -> tuple[list[Post], list[Post]]:
    """The posts for the site layer, and those to fine-tune on. A post can be both."""
    decided = [
        post._replace(toxicity=float(bool(post.ranges))) if post.toxicity is None else post
        for post in posts
        if post.toxicity is not None or post.has_span_labels
    ]
    marked = [post for post in posts if post.has_span_labels]
    with_spans = sum(bool(post.ranges) for post in posts)
    if all(post.toxicity is None for post in posts):
        decided = []
    elif not find_tagger(nlp).model.settings.reads_sentences:
        if not with_spans:
            raise InputError(
                f"{corpus} has no spans, and this pipeline can learn from nothing else. "
                "Adapt a shipped one."
            )
        decided = []
        skipped["toxic with no span, which this pipeline cannot learn from"] = len(posts) - len(
            marked
        )
    elif with_spans < _FEWEST_POSTS:
        if augment:
            raise InputError(f"--augment needs {_FEWEST_POSTS} posts with spans, not {with_spans}.")
        marked = []

    usable = decided or marked
    if len(usable) < _FEWEST_POSTS or {bool(fold_of(one)) for one in marked or usable} != {0, 1}:
        reasons = "".join(f" Skipped: {count:,} {why}." for why, count in (+skipped).items())
        raise InputError(
            f"{corpus} has {len(usable)} labelled posts. Adapting needs at least {_FEWEST_POSTS} "
            f"different ones, and a few hundred to show a gain.{reasons}"
        )
    if decided and not marked and len({is_toxic(post.toxicity or 0) for post in decided}) < 2:
        raise InputError(
            f"All the decisions in {corpus} are the same, which would only move every score. "
            "Adapting needs both toxic and clean comments: try `gaosd scan --sample`."
        )
    return decided, marked


def _probe(nlp: Language) -> Rate:
    texts = chain(*write_probes("harmless", [one for one in read_groups() if one.is_held_out]))
    return Rate.of(result.spans for result in analyze_texts(nlp, [*texts], "Harmless"))
