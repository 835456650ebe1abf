"""The tables of the loop with a judge, beside its controls."""

from pathlib import Path
from statistics import fmean

from .groups import (
    Group,
    Rows,
    format_gain,
    format_spread,
    paired_gain,
    paired_panel_gain,
    read_groups,
)

_UNREWARDED = "judge-unrewarded"
_SYSTEMS = ("judge-real", _UNREWARDED, "gaosd-judge")


def gains(folder: Path) -> Rows:
    rows = [["Posts", "System", "Seeds", "Test F1", "Over `no-augmentation`"]]
    rows[0] += [f"Over `{_UNREWARDED}`", "Panel AUC", f"Over `{_UNREWARDED}`"]
    groups = read_groups(folder)
    by_key = {(group.system, group.train_size): group.by_seed for group in groups}
    for group in _judged(groups):
        plain, unrewarded = (
            by_key.get((name, group.train_size), {}) if name != group.system else {}
            for name in ("no-augmentation", _UNREWARDED)
        )
        rows.append(
            [
                f"{group.train_size:,}",
                f"`{group.system}`",
                str(len(group.by_seed)),
                format_spread(group.values("scores")),
                *(format_gain(paired_gain(group.by_seed, other)) for other in (plain, unrewarded)),
                format_spread(group.values("scores", "panel_auc")),
                format_gain(paired_panel_gain(group.by_seed, unrewarded)),
            ]
        )
    return rows


def finds(folder: Path) -> Rows:
    """Means over the seeds, and over the epochs in which there was a tagger to get them wrong."""
    rows = [["System", "Distinct samples kept", "Missed", "Wrongly marked", "Words at fault"]]
    rows[0] += ["Confirmed by the witness"]
    for group in _judged(read_groups(folder)):
        epochs = [epoch for record in group.by_seed.values() for epoch in record["epochs"][1:]]
        names = ("missed", "wrongly_marked", "words_at_fault")
        counts = [(one["kept"], *(one["finds"][name] for name in names)) for one in epochs]
        shares = [one["finds"]["confirmed"] for one in epochs if "confirmed" in one["finds"]]
        means = (f"{fmean(own):.0f}" for own in zip(*counts, strict=True))
        rows.append([f"`{group.system}`", *means, f"{fmean(shares):.0%}" if shares else ""])
    return rows


def _judged(groups: list[Group]) -> list[Group]:
    own = [group for group in groups if group.system in _SYSTEMS]
    return sorted(own, key=lambda group: (group.train_size, _SYSTEMS.index(group.system)))
