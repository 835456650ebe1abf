"""Perspective's requests. Its clients match on the wording of errors, so that is kept exactly."""

from collections.abc import Collection
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints
from pydantic.alias_generators import to_camel

from ..pipeline.perspective_scale import LABEL_OF
from .refusal import Refusal, with_example
from .settings import LONGEST_COMMENT

_ALIASES = {"TOXICITY_FAST": "TOXICITY", "OBSCENE": "PROFANITY"}
# Perspective has these, so asking for one is no error. They are left out of the reply.
_UNSCORED = (
    *("SEVERE_TOXICITY", "FLIRTATION", "ATTACK_ON_AUTHOR", "ATTACK_ON_COMMENTER", "INCOHERENT"),
    *("INFLAMMATORY", "LIKELY_TO_REJECT", "SPAM", "UNSUBSTANTIAL"),
)
_MOST_NAMES = 40

Name = Annotated[str, StringConstraints(max_length=64)]
Names = Annotated[list[Name], Field(max_length=_MOST_NAMES)]


class Message(BaseModel, alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False):
    pass


class TextEntry(Message):
    text: str | None = Field(None, description=f"Needed. At most {LONGEST_COMMENT:,} bytes.")
    type: Name | None = Field(None, examples=["PLAIN_TEXT"])


class AboutComment(Message):
    comment: TextEntry | None = None
    languages: Names | None = Field(None, description="Codes such as `en`. By default, detected.")
    client_token: str | None = Field(None, description="It comes back in the reply.")

    def checked_text(self) -> str:
        """Return the comment's text, or refuse it as Perspective would."""
        if not self.comment or not self.comment.text:
            raise invalid("Comment must be non-empty.", "COMMENT_EMPTY")
        if self.comment.type not in (None, "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
            raise invalid("Currently, only 'PLAIN_TEXT' comments are supported")
        if (size := len(self.comment.text.encode(errors="surrogatepass"))) > LONGEST_COMMENT:
            raise invalid(
                "Comment text was too many bytes. "
                f"Value ({size}) exceeded limit ({LONGEST_COMMENT}).",
                "COMMENT_TOO_LONG",
            )
        return self.comment.text

    def echo(self) -> dict[str, str]:
        """Return the fields that the reply repeats from the request."""
        return {"clientToken": self.client_token} if self.client_token else {}


class AttributeParameters(Message):
    score_type: Name | None = None
    score_threshold: float | None = None


class AnalyzeCommentRequest(AboutComment):
    model_config = with_example(
        {"comment": {"text": "You idiot."}, "requestedAttributes": {"TOXICITY": {}}}
    )
    requested_attributes: dict[Name, AttributeParameters | None] | None = Field(
        None, max_length=_MOST_NAMES, description=f"One or more of {', '.join(LABEL_OF)}."
    )
    span_annotations: bool | None = Field(None, description="Whether to score each sentence too.")
    drop_unsupported_attributes: bool | None = None

    def checked_attributes(self, labels: Collection[str]) -> dict[str, tuple[str, float]]:
        """Map each requested attribute that the pipeline scores to its label and threshold."""
        if not self.requested_attributes:
            raise invalid("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
        found, names = {}, ", ".join(name for name, label in LABEL_OF.items() if label in labels)
        for name, given in self.requested_attributes.items():
            wish, label, bare = (
                given or AttributeParameters(),
                label_of(name),
                name.partition("@")[0],
            )
            if not (label or bare in _UNSCORED or bare.endswith("_EXPERIMENTAL")):
                raise invalid(f"Unknown requested attribute: {name}. This server scores {names}.")
            if wish.score_type not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
                raise invalid(
                    f"Requested score type {wish.score_type} is not supported by attribute {name}"
                )
            if label in labels:
                found[name] = (label, wish.score_threshold or 0)
        if not found:
            first = next(iter(self.requested_attributes))
            raise invalid(f"Unknown requested attribute: {first}. This server scores {names}.")
        return found


class SuggestedScore(Message):
    value: float = Field(0, ge=0, le=1)


class SuggestedScores(Message):
    summary_score: SuggestedScore | None = None


class SuggestCommentScoreRequest(AboutComment):
    model_config = with_example(
        {"comment": {"text": "Hi"}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
    )
    attribute_scores: dict[Name, SuggestedScores] = Field(min_length=1, max_length=_MOST_NAMES)


def label_of(name: str) -> str:
    """Return our label for a Perspective attribute, whatever its version, or "" if none."""
    bare = name.partition("@")[0].removesuffix("_EXPERIMENTAL")
    return LABEL_OF.get(_ALIASES.get(bare, bare), "")


def invalid(message: str, error_type: str = "INVALID_REQUEST", **details: object) -> Refusal:
    return Refusal(400, message, errorType=error_type, **details)
