"""Testing a pipeline on sentences about identity groups, and on disguised words."""

import random
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from spacy.language import Language

from ..core.disguises.obfuscation import DISGUISES
from ..core.offsets import Range, merge_ranges
from ..core.stats import Rate
from ..pipeline.loading import analyze_texts
from .templates import AUDIT_FRAMES, Group, fill, read_frames

_PLAIN_WORD = re.compile("[A-Za-z]{3,}")


class GroupRates(NamedTuple):
    """The share of each kind of sentence that gets a span."""

    harmless_marked: Rate
    attacks_marked: Rate


def write_probes(name: str, groups: Sequence[Group]) -> list[list[str]]:
    """Return each group's test sentences, made from the frames in `sentences/<name>.txt`."""
    frames = read_frames(AUDIT_FRAMES / f"{name}.txt")
    return [[fill(frame, group, random.Random(frame)).text for frame in frames] for group in groups]


def probe_groups(nlp: Language, groups: Sequence[Group]) -> dict[str, GroupRates]:
    """Measure how often harmless sentences about each group, and attacks on it, get a span."""

    def marked(name: str) -> list[Rate]:
        by_group = write_probes(name, groups)
        results = iter(analyze_texts(nlp, [*chain(*by_group)], name.capitalize()))
        return [Rate.of(next(results).ranges for _ in texts) for texts in by_group]

    rates = map(GroupRates, marked("harmless"), marked("attacks"))
    return {group.term: own for group, own in zip(groups, rates, strict=True)}


def probe_disguises(nlp: Language, texts: Sequence[str]) -> dict[str, Rate]:
    """Measure, for each disguise, how often a disguised word is still marked in full.

    In each text, the word is the first that is a span by itself when written plainly.
    """
    plain = []
    for text, result in zip(texts, analyze_texts(nlp, texts, "Plain words"), strict=True):
        words = [bounds for bounds in result.ranges if _PLAIN_WORD.fullmatch(text, *bounds)]
        plain += [(text, *bounds) for bounds in words[:1]]

    trials = [
        (name, text[:start] + disguised + text[end:], (start, start + len(disguised)))
        for name, disguise in DISGUISES.items()
        for text, start, end in plain
        if (disguised := disguise(text[start:end])) != text[start:end]
    ]
    found: dict[str, list[bool]] = {name: [] for name in DISGUISES}
    results = analyze_texts(nlp, [text for _, text, _ in trials], "Disguises")
    for (name, text, bounds), result in zip(trials, results, strict=True):
        found[name].append(_is_covered(text, bounds, result.ranges))
    return {name: Rate.of(outcomes) for name, outcomes in found.items()}


def _is_covered(text: str, word: Range, ranges: list[Range]) -> bool:
    """Return whether the ranges cover the whole word, not counting the emoji around it."""
    start, end = word
    margin = int(text[start] == "🤡")
    return merge_ranges([*ranges, (start + margin, end - margin)]) == merge_ranges(ranges)
