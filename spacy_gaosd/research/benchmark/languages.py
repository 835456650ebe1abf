"""How often the language check is right."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ...core.intervals import Rate
from ...pipeline.languages import find_foreign_language, list_languages
from ...pipeline.loading import find_tagger
from ...training.data.sources import Source, read_source
from .panel import Labelled

_SHORTEST = 40


def measure_languages(
    nlp: Language, panel: Mapping[str, Labelled], foreign: Sequence[Source], assets: Path
) -> dict[str, dict[str, Rate]]:
    """The share of each set's texts that is taken for another language."""
    model, languages = find_tagger(nlp).model, list_languages(nlp)

    def rates(sets: Mapping[str, Sequence[str]]) -> dict[str, Rate]:
        own = {
            name: Rate.of(find_foreign_language(text, languages, model) for text in texts)
            for name, texts in sets.items()
        }
        return {"all": Rate.pooled(own.values()), **own}

    others = {
        one.corpus: [post.text for post in read_source(one, assets) if len(post.text) >= _SHORTEST]
        for one in foreign
        if (assets / one.path).exists()
    }
    english = {name: own.texts for name, own in panel.items()}
    return {"english": rates(english), "other_languages": rates(others)}
