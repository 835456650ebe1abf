"""Working out, from a whole export, what its labels mean and what it means to have none."""

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ..labels import meaning_of, means_toxic_in_general
from ..tables import list_names
from .tasks import Answer, Span

# A bare "1" or "true" is as likely to be the site's own data as a choice.
_SHORTEST_TELLING_LABEL = 5


class LabelScheme:
    """Decides which of an export's spans and whole-text labels mean toxic.

    `toxic` names those labels. If it is empty, every span counts, as do common labels like "abuse".
    """

    def __init__(self, path: Path, answers: Sequence[Answer], toxic: Sequence[str]) -> None:
        self._toxic = {label.casefold() for label in toxic}
        chosen = [
            (question, label)
            for one in answers
            for question, labels in one.choices.items()
            for label in [*labels, *one.denied]
        ]
        possible = [pair for one in answers for pair in one.possible_choices.items()]
        on_spans = [str(label) for one in answers for span in one.spans for label in span.labels]
        labels = dict.fromkeys([*on_spans, *(label for _, label in [*chosen, *possible])])
        if unknown := self._toxic - {label.casefold() for label in labels}:
            raise InputError(
                f"Nothing in {path} has the label {list_names(sorted(unknown))}. "
                f"It has {list_names(list(labels))}."
            )
        self._picks_spans = any(label.casefold() in self._toxic for label in on_spans)
        self._picked = {name for name, one in [*chosen, *possible] if one.casefold() in self._toxic}
        self._choice_fields = self._picked or {
            name
            for name, one in possible
            if meaning_of(one) is not None and len(one) >= _SHORTEST_TELLING_LABEL
        }
        # Only where spans were asked for can an answer with nothing in it mean clean.
        self._is_about_spans = any(one.spans for one in answers) or not (chosen or possible)

    def keeps(self, span: Span) -> bool:
        """Return whether the span counts as toxic."""
        labels = (str(label).casefold() for label in span.labels)
        return not self._picks_spans or not self._toxic.isdisjoint(labels)

    def vote(self, answer: Answer) -> bool | None:
        """Return whether the rater called the whole text toxic, or None if that is unclear."""
        possible = answer.possible_choices
        choices = {
            **{n: [possible[n]] for n in self._choice_fields & {*possible}},
            **answer.choices,
        }
        if self._picked:
            chosen = [label.casefold() for name in self._picked for label in choices.get(name, [])]
            is_answered = chosen or self._toxic <= {label.casefold() for label in answer.denied}
            return not self._toxic.isdisjoint(chosen) if is_answered else None
        if meanings := {meaning_of(label) for own in choices.values() for label in own} - {None}:
            return True in meanings
        # Where "clean" was on offer, choosing nothing is no answer.
        covers_all = len(answer.denied) > 1 or any(map(means_toxic_in_general, answer.denied))
        return False if covers_all and all(map(meaning_of, answer.denied)) else None

    def reason_to_skip(self, answer: Answer, skips_unmarked: bool) -> str:
        """Return why to skip an answer with no span and no vote, or "" if it means clean."""
        labels = [label for own in answer.choices.values() for label in own]
        if labels or (
            answer.possible_choices and not (self._is_about_spans or self._choice_fields)
        ):
            example = f" ({labels[0][:20]!r})" if labels else ""
            return f"texts skipped for an unknown label{example}: name the toxic ones with --label"
        if answer.choices or skips_unmarked or not self._is_about_spans:
            return "texts skipped with no label"
        return ""
