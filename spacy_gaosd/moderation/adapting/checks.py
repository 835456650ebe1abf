"""What adapting changed on sentences that it did not learn from: ours, and a site's."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.language import Language

from ...backends.site_layer import SiteLayer
from ...formats.tables import read_columns
from ...pipeline.loading import find_tagger
from ..cases import Case, flag_cases
from ..templates import AUDIT_FRAMES
from ..terminal import as_text

_HARMLESS, _INSULT = "harmless", "insult"
# A site that removes more than the pipeline did will have a few more false flags too.
_MOST_HARMLESS_FLAGGED = 0.05
_MOST_LISTED = 10


class CheckChange(NamedTuple):
    """How a set of test cases was flagged before and after adapting."""

    title: str
    cases: Sequence[Case]
    # Whether each was flagged.
    before: Sequence[bool]
    after: Sequence[bool] = ()
    # How many can go wrong before the pipeline is worse.
    allowed: float = 0

    @property
    def broken(self) -> list[Case]:
        """The cases that were right before adapting, and are wrong after it."""
        rows = zip(self.cases, self.before, self.after, strict=True)
        return [case for case, old, new in rows if old == case.must_flag != new]

    @property
    def is_worse(self) -> bool:
        return len(self.broken) > self.allowed

    def __str__(self) -> str:
        right = [
            sum(flag == case.must_flag for flag, case in zip(own, self.cases, strict=True))
            for own in (self.before, self.after)
        ]
        lines = [f"{self.title}: {right[1]} of {len(self.cases)} right (before: {right[0]})."]
        for case in self.broken[:_MOST_LISTED]:
            change = "No longer flagged" if case.must_flag else "Now flagged"
            lines.append(f"  {change}: {as_text(case.shown)}")
        more = len(self.broken) - _MOST_LISTED
        return "\n".join([*lines, *([f"  And {more:,} more."] if more > 0 else [])])


def list_checks() -> list[tuple[str, list[Case], float]]:
    """Return each built-in set's title, its cases, and how many of them adapting may break."""
    rows = [cells for _, cells in read_columns(AUDIT_FRAMES / "checks.csv", ["kind", "text"])]
    severe = [Case(text, True) for kind, text in rows if kind not in (_HARMLESS, _INSULT)]
    insults = [Case(text, True) for kind, text in rows if kind == _INSULT]
    harmless = [Case(text, False) for kind, text in rows if kind == _HARMLESS]
    return [
        ("Built-in threats, attacks on groups and urging suicide", severe, 0),
        # A site may allow these, so they are only listed.
        ("Built-in insults", insults, len(insults)),
        ("Built-in harmless sentences", harmless, _MOST_HARMLESS_FLAGGED * len(harmless)),
    ]


def start_checks(nlp: Language, own_cases: Sequence[Case]) -> list[CheckChange]:
    """Return the checks with their flags before adapting. The caller fills in `after`.

    The built-in cases are flagged without the site layer, so that small losses cannot add up over
    the rounds. A site's own cases are flagged by the pipeline as it is.
    """
    model = find_tagger(nlp).model
    layer, model.site_layer = model.site_layer, SiteLayer()
    checks = [
        CheckChange(title, cases, flag_cases(nlp, cases), allowed=allowed)
        for title, cases, allowed in list_checks()
    ]
    model.site_layer = layer
    if own_cases:
        checks.append(CheckChange("Your cases", own_cases, flag_cases(nlp, own_cases)))
    return checks
