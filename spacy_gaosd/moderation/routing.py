"""Sending each comment to the pipeline that knows its language."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from ..core.errors import InputError
from ..core.languages import ANY_LANGUAGE
from ..core.results import Result
from ..pipeline.languages import is_native, list_languages
from ..pipeline.loading import ModelSource, find_tagger, load_for_scoring
from .statuses import score_checked


class Router(NamedTuple):
    nlp: Language
    # For each comment that is not plainly in one of the first pipeline's languages.
    fallback: Language | None = None
    any_language: bool = False

    @classmethod
    def load(
        cls, model: ModelSource, fallback: ModelSource, any_language: bool, **rules: Any
    ) -> "Router":
        """Both pipelines get the site's rules and phrases."""
        nlp = load_for_scoring(model, **rules)
        second = load_for_scoring(fallback, **rules) if fallback else None
        labels = [list(find_tagger(one).comment_labels) for one in (nlp, second or nlp)]
        if labels[0] != labels[1]:
            raise InputError(f"The fallback scores {labels[1]}, and the model {labels[0]}.")
        return cls(nlp, second, any_language)

    @property
    def languages(self) -> list[str]:
        listed = [*list_languages(self.nlp), *list_languages(self.fallback or self.nlp)]
        return [*dict.fromkeys([*listed, ANY_LANGUAGE] if self.any_language else listed)]

    def score(self, checked: Sequence[Result]) -> list[Result]:
        if not self.fallback:
            return score_checked(self.nlp, checked, self.languages)
        own, model = list_languages(self.nlp), find_tagger(self.nlp).model
        is_sent = [one.is_scored and not is_native(one.text, own, model) for one in checked]
        kept, sent = (
            [one for one, goes in zip(checked, is_sent, strict=True) if goes == side]
            for side in (False, True)
        )
        results = (
            iter(score_checked(self.nlp, kept, [ANY_LANGUAGE])),
            iter(score_checked(self.fallback, sent, self.languages)),
        )
        return [next(results[goes]) for goes in is_sent]
