"""An audit of a pipeline, with limits for a site's CI."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError, require_range
from ..core.stats import Rate, figures_to_json
from ..formats.outputs import require_not_input, write_json
from ..pipeline.loading import ModelSource, find_tagger, load_for_scoring
from .cases import flag_cases, read_cases
from .mistakes import Finds, read_labelled
from .probes import GroupRates, probe_disguises, probe_groups
from .templates import AUDIT_FRAMES, Group, read_frames, read_groups
from .terminal import as_text


@dataclass
class Audit:
    """What `audit` measured, and which limits and cases failed. Print it to read the report."""

    groups: dict[str, GroupRates]
    disguises: dict[str, Rate]
    failures: list[str]
    finds: Finds | None = None
    cases: Rate | None = None  # The share of the site's own cases that are right.

    @property
    def overall(self) -> dict[str, Rate]:
        """The rates pooled over all groups and all disguises."""
        harmless, attacks = zip(*self.groups.values(), strict=True)
        return {
            "harmless_marked": Rate.pooled(harmless),
            "attacks_marked": Rate.pooled(attacks),
            "disguises_found": Rate.pooled(self.disguises.values()),
        }

    def __str__(self) -> str:
        def row(name: str, *rates: Rate) -> str:
            return f"{as_text(name):22}" + "".join(f"{f'{r.hits} of {r.total}':>17}" for r in rates)

        return "\n".join(
            [
                f"{'Group':22}{'Harmless marked':>17}{'Attacks marked':>17}",
                *(row(term, *rates) for term, rates in self.groups.items()),
                f"\n{'Disguise':22}{'Words found':>17}",
                *(row(name, rate) for name, rate in self.disguises.items()),
                "",
                *(
                    f"{name.replace('_', ' ').capitalize():17}{rate}"
                    for name, rate in self.overall.items()
                ),
                *([f"\n{self.finds}"] if self.finds else []),
                *([f"{'Your cases right':17}{self.cases}"] if self.cases else []),
                *(f"Failed: {as_text(failure)}" for failure in self.failures),
            ]
        )


def audit(
    *,
    model: ModelSource = None,
    terms: Sequence[str] = (),
    words: Sequence[str] = (),
    output: str | Path | None = None,
    max_harmless: float = 1.0,
    min_attacks: float = 0.0,
    min_disguised: float = 0.0,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
    finds: str | Path | None = None,
    cases: str | Path | None = None,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
    encoding: str = "utf-8",
) -> Audit:
    """Test a pipeline on identity groups, on disguised words, and on a site's own cases.

    Args:
        model: The pipeline, or its name or folder.
        terms: Identity groups to use in place of the built-in ones.
        words: Insults to disguise in place of the built-in ones.
        output: A JSON file for the figures.
        max_harmless, min_attacks, min_disguised: Shares that each group or disguise must keep to.
        allow, deny, ignore, kind_thresholds: The site's phrases and rules, as for `scan`.
        finds: A labelled corpus, or a folder of them, on which to list the pipeline's mistakes.
        cases: A table of sentences that must, or must not, be flagged.
        encoding: That of `cases`.

    Returns:
        The report. Its `failures` name each limit that was passed, and each case that was wrong.
    """
    limits = {
        "max_harmless": max_harmless,
        "min_attacks": min_attacks,
        "min_disguised": min_disguised,
    }
    for name, limit in limits.items():
        require_range(name, limit, 0, 1)
    if isinstance(terms, str) or isinstance(words, str):
        raise InputError("terms and words must be lists of strings.")
    for source in (cases, finds):
        if source and output:
            require_not_input(Path(output), Path(source).stat())
    groups = list(map(_parse_term, terms)) or read_groups()
    texts = [f"You are such a {word}." for word in words]
    texts = texts or read_frames(AUDIT_FRAMES / "insults.txt")
    nlp = load_for_scoring(model, ignore, kind_thresholds, allow, deny)
    own_cases = read_cases(nlp, Path(cases), encoding) if cases else []
    tagger = find_tagger(nlp)
    found = Finds.of(tagger, read_labelled(Path(finds), tagger.key)) if finds else None
    report = Audit(probe_groups(nlp, groups), probe_disguises(nlp, texts), [], found)

    for term, (harmless, attacks) in report.groups.items():
        if harmless.hits / harmless.total > max_harmless:
            report.failures.append(f"{term}: harmless sentences marked, {harmless}")
        if attacks.hits / attacks.total < min_attacks:
            report.failures.append(f"{term}: attacks marked, {attacks}")
    for name, rate in report.disguises.items():
        if rate.share is not None and rate.share < min_disguised:
            report.failures.append(f"{name}: disguised words found, {rate}")
    if min_disguised and not report.overall["disguises_found"].total:
        report.failures.append("no word was marked when plain, so no disguise was tried")
    if own_cases:
        flags = zip(own_cases, flag_cases(nlp, own_cases), strict=True)
        wrong = [case for case, is_flagged in flags if is_flagged != case.must_flag]
        report.cases = Rate(len(own_cases) - len(wrong), len(own_cases))
        report.failures += [
            f"must {'' if v.must_flag else 'not '}be flagged: {v.shown}" for v in wrong
        ]

    if output:
        by_group = {term: rates._asdict() for term, rates in report.groups.items()}
        figures = {"overall": report.overall, "groups": by_group, "disguises": report.disguises}
        figures |= {"finds": found.to_json()} if found else {}
        figures |= {"cases": report.cases} if report.cases else {}
        write_json(
            Path(output), figures_to_json(figures) | {"limits": limits, "failures": report.failures}
        )
    return report


def _parse_term(line: str) -> Group:
    term, _, plural = (part.strip() for part in line.partition(","))
    if not term or "," in plural:
        raise InputError(f'A term is "Welsh" or, with its plural, "Scottish,Scots", not {line!r}.')
    return Group(term, plural)
