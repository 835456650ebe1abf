"""The state that all the protocols share in one worker."""

import hashlib
import hmac
from collections.abc import Sequence

from ..core.results import Result
from ..moderation.routing import NO_FALLBACK, Router
from ..pipeline.loading import find_tagger
from ..pipeline.perspective_scale import read_scale
from .batching import Batcher
from .feedback import FeedbackFile
from .long_texts import check_length
from .refusal import Refusal
from .settings import LONGEST_TEXT, MOST_TEXTS, Settings


class Service:
    """One worker's pipelines, queues, API keys and feedback file."""

    def __init__(self, settings: Settings) -> None:
        self.feedback = FeedbackFile(settings.feedback) if settings.feedback else None
        router = Router.load(**settings.model_dump(exclude={"keys", "feedback"}))
        self.labels, self.languages = find_tagger(router.nlp).comment_labels, router.languages
        self.flag_threshold: float = find_tagger(router.nlp).cfg["flag_threshold"]
        self.perspective_scale = read_scale(router.nlp)
        self.batcher = Batcher(router.score)
        self.held_bytes = 0
        self._keys = list(map(_digest, settings.keys))
        # Warm the model up, so that the first client does not wait for it.
        find_tagger(router.nlp).analyze(["What a stupid, useless idea."])
        # Unless it was asked for, the second pipeline takes no memory until a comment needs it.
        if settings.fallback and settings.fallback != NO_FALLBACK:
            router.score([Result("Qué idea tan estúpida.")])

    def require_key(self, given: Sequence[str]) -> None:
        """Refuse with 401 if the server has keys and none of those given matches."""
        matches = [hmac.compare_digest(_digest(one), key) for one in given for key in self._keys]
        if self._keys and not any(matches):
            raise Refusal(401, "API key not valid." if any(given) else "An API key is needed.")

    async def score_all(self, texts: Sequence[str], status: int) -> list[Result]:
        """Score the texts, and refuse the whole request if any is too long or fails.

        This is for protocols whose replies cannot report an error for a single text.
        """
        if len(texts) > MOST_TEXTS:
            raise Refusal(status, f"A request holds at most {MOST_TEXTS:,} texts.")
        checked = list(map(check_length, texts))
        for index, text in enumerate(checked):
            if text.status == "too_long":
                raise Refusal(status, f"Text {index} has more than {LONGEST_TEXT:,} characters.")
        results = await self.batcher.score(checked)
        require_no_failure(results)
        return results


def require_no_failure(results: Sequence[Result]) -> None:
    if any(result.status == "failed" for result in results):
        raise Refusal(500, "The model failed on a text.")


def _digest(key: str) -> bytes:
    """Hash a key to a fixed length, so that comparing keys does not give away their length."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
