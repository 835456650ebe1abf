"""How often the language check is right."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ...backends.base import BaseTagger
from ...core.intervals import Rate
from ...pipeline.languages import find_foreign_language, is_native, list_languages
from ...pipeline.loading import find_tagger
from ...training.data.sources import ENGLISH, Source, read_source
from .panel import Labelled

_SHORTEST, _MOST = 40, 2000


def measure_languages(
    nlp: Language, panel: Mapping[str, Labelled], sources: Sequence[Source], assets: Path
) -> dict[str, dict[str, Rate]]:
    """The share of each set's texts that is taken for another language, or sent to a fallback."""
    model, languages = find_tagger(nlp).model, list_languages(nlp)

    def rates(sets: Mapping[str, Sequence[str]], check: Callable) -> dict[str, Rate]:
        own = {
            name: Rate.of(check(text, languages, model) for text in texts)
            for name, texts in sets.items()
        }
        return {"all": Rate.pooled(own.values()), **own}

    # A file can be listed twice, for its train rows and for its test rows.
    files = {one.path: one for one in sources if one.language != ENGLISH and one.use != "lexicon"}
    foreign: dict[str, list[str]] = defaultdict(list)
    for path, source in files.items():
        if (assets / path).exists():
            foreign[source.language] += [post.text for post in read_source(source, assets)]
    long = {name: _some(t for t in own if len(t) >= _SHORTEST) for name, own in foreign.items()}
    english = {name: own.texts for name, own in panel.items()}
    return {
        "english": rates(english, find_foreign_language),
        "other_languages": rates(long, find_foreign_language),
        "english_routed": rates(english, _is_routed),
        "others_routed": rates({name: _some(own) for name, own in foreign.items()}, _is_routed),
    }


def _some(texts: Iterable[str]) -> list[str]:
    return (listed := list(texts))[:: 1 + len(listed) // _MOST]


def _is_routed(text: str, languages: Sequence[str], model: BaseTagger) -> bool:
    return not is_native(text, languages, model)
