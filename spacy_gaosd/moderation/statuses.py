"""A result for any text, with a status that says whether its scores can be trusted."""

from collections.abc import Sequence

from spacy.language import Language

from ..core.results import OK, UNSUPPORTED_LANGUAGE, Result
from ..pipeline.languages import find_foreign_language, list_languages
from ..pipeline.loading import find_tagger


def check_text(text: str, max_length: int) -> Result:
    """A result with no scores yet."""
    if len(text) > max_length:
        return Result(text, "too_long")
    return Result(text, OK if text.strip() else "empty")


def score_checked(nlp: Language, checked: Sequence[Result]) -> list[Result]:
    """Those that failed the check stay as they are."""
    tagger, languages = find_tagger(nlp), list_languages(nlp)

    def with_language(result: Result) -> Result:
        code = find_foreign_language(result.text, languages, tagger.model)
        return result._replace(status=UNSUPPORTED_LANGUAGE, language=code) if code else result

    scored = map(with_language, tagger.analyze([one.text for one in checked if one.is_scored]))
    return [next(scored) if one.is_scored else one for one in checked]
