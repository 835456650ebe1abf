"""How often the language check is right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ...core.intervals import Rate
from ...pipeline.languages import find_foreign_language, list_languages
from ...pipeline.loading import find_tagger
from ...training.data.sources import ENGLISH, Source, read_source
from .panel import Labelled

_SHORTEST, _MOST = 40, 2000


def measure_languages(
    nlp: Language, panel: Mapping[str, Labelled], sources: Sequence[Source], assets: Path
) -> dict[str, dict[str, Rate]]:
    """The share of each set's texts that is taken for another language."""
    model, languages = find_tagger(nlp).model, list_languages(nlp)

    def rates(sets: Mapping[str, Sequence[str]]) -> dict[str, Rate]:
        own = {
            name: Rate.of(find_foreign_language(text, languages, model) for text in texts)
            for name, texts in sets.items()
        }
        return {"all": Rate.pooled(own.values()), **own}

    foreign: dict[str, list[str]] = defaultdict(list)
    for source in sources:
        if source.language != ENGLISH and (assets / source.path).exists():
            texts = (post.text for post in read_source(source, assets))
            foreign[source.language] += [text for text in texts if len(text) >= _SHORTEST]
    others = {name: own[:: 1 + len(own) // _MOST] for name, own in foreign.items()}
    english = {name: own.texts for name, own in panel.items()}
    return {"english": rates(english), "other_languages": rates(others)}
