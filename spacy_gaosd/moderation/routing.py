"""Giving each comment to the pipelines that can read it."""

import json
import threading
from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ..core.errors import InputError
from ..core.languages import ANY_LANGUAGE, ENGLISH, guess_language
from ..core.posts import KINDS
from ..core.results import UNSUPPORTED_LANGUAGE, Result
from ..pipeline.foreign_words import make_word_lists, shipped_word_lists
from ..pipeline.languages import (
    Foreign,
    blank_english,
    find_foreign,
    list_languages,
    name_unlisted_language,
)
from ..pipeline.loading import SHIPPED, ModelSource, find_tagger, load_for_scoring

NO_FALLBACK, DEFAULT_FALLBACK = "none", "multilingual"
# The server scores on several threads.
_LOADING = threading.Lock()


class Router:
    """A pipeline, and a second one for the comments that are not plainly in its languages."""

    def __init__(
        self, nlp: Language, fallback: Language | str = NO_FALLBACK, any_language: bool = False
    ) -> None:
        """A `fallback` that is a shipped pipeline's name is loaded when a comment needs it."""
        self.nlp, self._own_languages = nlp, list_languages(nlp)
        self._words, others = shipped_word_lists(), []
        if isinstance(fallback, Language):
            lexicon = find_tagger(fallback).model.attrs["lexicon"]
            self._words = self._words.joined_with(make_word_lists(lexicon))
            others = list_languages(fallback)
        elif fallback != NO_FALLBACK:
            others = json.loads((SHIPPED[fallback] / "meta.json").read_bytes())["languages"]
            # A fallback that adds no language is of no use.
            fallback = NO_FALLBACK if {*others} <= {*self._own_languages} else fallback
        self._fallback = fallback
        listed = [*self._own_languages, *others, *([ANY_LANGUAGE] if any_language else [])]
        self.languages = list(dict.fromkeys(listed))

    @classmethod
    def load(
        cls, model: ModelSource, fallback: ModelSource, any_language: bool, **rules: Any
    ) -> "Router":
        """Load the pipeline and its fallback, both with the site's rules and phrases."""
        nlp = load_for_scoring(model, **rules)
        if not fallback or fallback == NO_FALLBACK:
            return cls(nlp, NO_FALLBACK if fallback else DEFAULT_FALLBACK, any_language)
        second = load_for_scoring(fallback, **rules)
        labels = [list(find_tagger(one).comment_labels) for one in (nlp, second)]
        if labels[0] != labels[1]:
            raise InputError(f"The fallback scores {labels[1]}, and the model {labels[0]}.")
        return cls(nlp, second, any_language)

    def score(self, checked: Sequence[Result]) -> list[Result]:
        """Score results from `check_text`. Any whose status is not ok is returned unchanged.

        A text with foreign sentences also goes to the fallback, and gets the higher of each score.
        One that is wholly foreign goes only to the fallback.
        """
        texts = {index: one.text for index, one in enumerate(checked) if one.is_scored}
        foreign = {index: self.find_foreign(text) for index, text in texts.items()}
        sent = [index for index in texts if foreign[index].text and self._fallback != NO_FALLBACK]
        only_sent = {index for index in sent if foreign[index].is_all}
        kept = [index for index in texts if index not in only_sent]

        own = find_tagger(self.nlp).analyze([texts[index] for index in kept])
        results = dict(zip(kept, own, strict=True))
        parts = [texts[i] if i in only_sent else self._without_own(texts[i]) for i in sent]
        for index, result in zip(sent, self._ask_fallback(parts), strict=True):
            results[index] = results.get(index, result).raised_by([(0, result)])
        return [
            self._with_language(results[index], foreign[index]) if one.is_scored else one
            for index, one in enumerate(checked)
        ]

    def find_foreign(self, text: str) -> Foreign:
        """Return the sentences that may not be in the first pipeline's languages."""
        return find_foreign(text, self._own_languages, find_tagger(self.nlp).model, self._words)

    def check_language(self, result: Result) -> Result:
        """Return the result with the status that `score` would give it, without scoring it."""
        if not result.is_scored:
            return result
        return self._with_language(result, self.find_foreign(result.text))

    def _without_own(self, text: str) -> str:
        """Replace the English sentences with spaces, if the first pipeline reads English.

        Otherwise one foreign phrase would get a whole English article scored twice.
        """
        return blank_english(text, self._words) if ENGLISH in self._own_languages else text

    def _with_language(self, result: Result, foreign: Foreign) -> Result:
        if code := name_unlisted_language(foreign, self.languages):
            return result._replace(status=UNSUPPORTED_LANGUAGE, language=code)
        code = guess_language(foreign.text, shortest=0) if foreign.share >= 0.5 else ""
        return result._replace(language=code) if code in self.languages else result

    def _ask_fallback(self, texts: Sequence[str]) -> list[Result]:
        """Score texts with the fallback, but give the results the first pipeline's labels."""
        if not texts:
            return []
        with _LOADING:
            if isinstance(self._fallback, str):
                self._fallback = self._load_with_own_rules(self._fallback)
        labels = find_tagger(self.nlp).comment_labels
        return [
            result._replace(scores={label: result.scores.get(label, 0.0) for label in labels})
            for result in find_tagger(self._fallback).analyze(texts)
        ]

    def _load_with_own_rules(self, name: str) -> Language:
        """Load a shipped pipeline with the first one's rules, including those saved with it."""
        tagger = find_tagger(self.nlp)
        config, thresholds = self.nlp.get_pipe_config(tagger.name), tagger.cfg["kind_thresholds"]
        return load_for_scoring(
            SHIPPED[name],
            ignore=[kind for kind in tagger.cfg["ignore"] if kind in KINDS],
            kind_thresholds={kind: own for kind, own in thresholds.items() if kind in KINDS},
            allow=config["allow"],
            deny=config["deny"],
        )
