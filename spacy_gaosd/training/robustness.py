"""Whether a flag depends on what is around a comment: other text, a mention or a link."""

import random
from collections.abc import Sequence

from spacy.language import Language

from ..core.stats import Rate
from ..pipeline.loading import analyze_texts

_MOST_TEXTS = 500
_PADDINGS = {"before": "{0} {text}", "after": "{text} {0}", "around": "{0} {text} {1}"}
_ADDITIONS = {
    "mention": "@{name} {text}",
    "link": "{text} https://example.com/{name}?page=2",
}
_NAMES = ("user", "sam_k", "Maria1984", "newsdesk", "jlee")


def measure_padding(nlp: Language, toxic: Sequence[str], clean: Sequence[str]) -> dict[str, Rate]:
    """Return the share of flags that survive when real clean comments are joined to the text."""
    flagged, harmless = _with_flag(nlp, toxic, True), _with_flag(nlp, clean, False)
    rng, rates = random.Random(0), {}
    for name, frame in _PADDINGS.items() if harmless else []:
        texts = [frame.format(*rng.choices(harmless, k=2), text=text) for text in flagged]
        rates[name] = Rate.of(result.is_flagged for result in analyze_texts(nlp, texts, "Padding"))
    return {"all": Rate.pooled(rates.values()), **rates}


def measure_additions(nlp: Language, clean: Sequence[str]) -> dict[str, Rate]:
    """Return the share of unflagged clean comments that an added mention or link gets flagged."""
    harmless, rng, rates = _with_flag(nlp, clean, False), random.Random(0), {}
    for name, frame in _ADDITIONS.items():
        texts = [frame.format(name=rng.choice(_NAMES), text=text) for text in harmless]
        rates[name] = Rate.of(
            result.is_flagged for result in analyze_texts(nlp, texts, "Additions")
        )
    return {"all": Rate.pooled(rates.values()), **rates}


def _with_flag(nlp: Language, texts: Sequence[str], flag: bool) -> list[str]:
    results = analyze_texts(nlp, texts[: 2 * _MOST_TEXTS], "Flags")
    return [result.text for result in results if result.is_flagged == flag][:_MOST_TEXTS]
