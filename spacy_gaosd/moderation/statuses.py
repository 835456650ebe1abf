"""A result for any text, with a status that says whether its scores can be trusted."""

from collections.abc import Iterable, Sequence

from spacy.language import Language

from ..core.results import OK, UNSUPPORTED_LANGUAGE, Result
from ..core.words import has_more_words
from ..pipeline.languages import find_foreign_language, list_languages
from ..pipeline.loading import find_tagger

# Memory goes by words, and each symbol is one. A million characters of prose have fewer.
_MOST_WORDS = 250_000


def check_text(text: str, max_length: int) -> Result:
    """A result with no scores yet."""
    if len(text) > max_length or (len(text) > _MOST_WORDS and has_more_words(text, _MOST_WORDS)):
        return Result(text, "too_long")
    return Result(text, OK if text.strip() else "empty")


def score_checked(
    nlp: Language, checked: Sequence[Result], languages: Sequence[str] = ()
) -> list[Result]:
    """Those that failed the check stay as they are."""
    scored = iter(find_tagger(nlp).analyze([one.text for one in checked if one.is_scored]))
    results = [next(scored) if one.is_scored else one for one in checked]
    return with_languages(nlp, results, languages)


def with_languages(
    nlp: Language, results: Iterable[Result], languages: Sequence[str] = ()
) -> list[Result]:
    """By default, the supported languages are the pipeline's own."""
    model, languages = find_tagger(nlp).model, languages or list_languages(nlp)

    def with_language(result: Result) -> Result:
        code = result.is_scored and find_foreign_language(result.text, languages, model)
        return result._replace(status=UNSUPPORTED_LANGUAGE, language=code) if code else result

    return list(map(with_language, results))
