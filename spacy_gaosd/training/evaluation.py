"""The figures of the model card."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.metrics import roc_auc_score
from spacy.language import Language

from ..core.errors import InputError
from ..core.metrics import score_post
from ..core.offsets import Range
from ..core.posts import SPAN_TYPES, Post
from ..core.results import Result
from ..core.stats import Mean, Rate
from ..formats.corpus import read_corpus
from ..moderation.probes import probe_disguises, probe_groups
from ..moderation.templates import read_groups
from ..pipeline.loading import analyze_texts, find_tagger
from ..pipeline.thresholds import split_by_label, threshold_for_rate
from .robustness import measure_additions, measure_padding

# Each is tagged once for every disguise.
_POSTS_TO_DISGUISE = 500


def measure(nlp: Language, corpus: Path) -> dict[str, Any]:
    """Return the model card's figures. `corpus` is the folder that `gaosd prepare` wrote to."""
    rated, comments, templates = (
        read_corpus(corpus / f"{name}-test.spacy") for name in ("rated", "comments", "templates")
    )
    results = analyze_texts(nlp, [post.text for post in rated], "SemEval")
    f1s = [score_post(v.ranges, post.ranges).f1 for v, post in zip(results, rated, strict=True)]
    disguises = probe_disguises(nlp, [post.text for post in rated[:_POSTS_TO_DISGUISE]])
    settings, (clean, _) = find_tagger(nlp).cfg, split_by_label(comments)
    return {
        "training_data": nlp.meta.get("training_data", {}),
        "settings": {name: settings[name] for name in ("threshold", "focus", "flag_threshold")},
        "semeval": {"char_f1": Mean.of(f1s)},
        "comments": _measure_comments(nlp, comments),
        "flags_kept_after_padding": measure_padding(nlp, [post.text for post in rated], clean),
        "flagged_after_addition": measure_additions(nlp, clean),
        "identity": _measure_identity(nlp, templates),
        "disguises": {"all": Rate.pooled(disguises.values()), **disguises},
        "types": measure_types(rated, results),
    }


def measure_types(posts: Sequence[Post], results: Sequence[Result]) -> dict[str, Any]:
    """Return each span type's precision and recall, on predicted spans that a rater also marked."""
    pairs = [
        (span.type, rated)
        for post, result in zip(posts, results, strict=True)
        for span in result.spans
        if (rated := _raters_type(post, span[:2]))
    ]
    return {
        kind: {
            "precision": Rate.of(rated == kind for found, rated in pairs if found == kind),
            "recall": Rate.of(found == kind for found, rated in pairs if rated == kind),
        }
        for kind in SPAN_TYPES[:-1]  # SemEval's raters had no type for sexual words.
    }


def _raters_type(post: Post, bounds: Range) -> str | None:
    """Return the type that raters gave these characters most often, or None if tied or unmarked."""
    marks = (mark for marks in post.ratings for mark in marks if mark.type)
    votes = Counter(mark.type for mark in marks if mark.start < bounds[1] and bounds[0] < mark.end)
    leaders = [kind for kind, count in votes.items() if count == max(votes.values())]
    return leaders[0] if len(leaders) == 1 else None


def _measure_comments(nlp: Language, comments: Sequence[Post]) -> dict[str, Any]:
    clean, toxic = (analyze_texts(nlp, texts, "Comments") for texts in split_by_label(comments))
    if not clean or not toxic:
        raise InputError("Measuring needs both clean and toxic comments.")
    scores = [result.score for result in [*clean, *toxic]]
    one_percent = threshold_for_rate(scores[: len(clean)], 0.01)
    return {
        "clean_marked": Rate.of(result.ranges for result in clean),
        "toxic_marked": Rate.of(result.ranges for result in toxic),
        "clean_flagged": Rate.of(result.is_flagged for result in clean),
        "toxic_flagged": Rate.of(result.is_flagged for result in toxic),
        # A point on these comments' own curve, to compare with other systems. Not a setting.
        "toxic_flagged_at_1_percent": Rate.of(result.score > one_percent for result in toxic),
        "roc_auc": roc_auc_score(len(clean) * [0] + len(toxic) * [1], scores),
    }


def _measure_identity(nlp: Language, templates: Sequence[Post]) -> dict[str, Any]:
    groups = read_groups()
    by_term = probe_groups(nlp, groups)
    figures: dict[str, Any] = {}
    for name, is_held_out in [("held_out_terms", True), ("training_terms", False)]:
        rates = [by_term[group.term] for group in groups if group.is_held_out == is_held_out]
        harmless, attacks = zip(*rates, strict=True)
        figures[name] = {
            "harmless_marked": Rate.pooled(harmless),
            "attacks_marked": Rate.pooled(attacks),
        }
    kinds = zip(["harmless_marked", "attacks_marked"], split_by_label(templates), strict=True)
    figures["held_out_templates"] = {
        name: Rate.of(result.ranges for result in analyze_texts(nlp, texts, "Templates"))
        for name, texts in kinds
    }
    return figures | {"groups": {term: rates._asdict() for term, rates in by_term.items()}}
