"""The tables of the loop with a judge, beside its controls."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from ..experiments.records import Record
from .groups import (
    Group,
    Rows,
    format_gain,
    format_spread,
    paired_gain,
    paired_panel_gain,
    read_groups,
)

_PLAIN, _UNREWARDED = "no-augmentation", "judge-unrewarded"
_SYSTEMS = ("judge-real", _UNREWARDED, "gaosd-judge")
_ON_ALL_SITES = ("sites-plain", "sites-judge")


def gains(folder: Path) -> Rows:
    """Tabulate test F1 and panel AUC, with the gains over the plain and unrewarded controls."""
    rows = [["Posts", "System", "Seeds", "Test F1", f"Over `{_PLAIN}`"]]
    rows[0] += [f"Over `{_UNREWARDED}`", "Panel AUC", f"Over `{_UNREWARDED}`"]
    groups = read_groups(folder)
    by_key = {(group.system, group.train_size): group.by_seed for group in groups}
    for group in _judged(groups, (_PLAIN, *_SYSTEMS)):
        plain, unrewarded = (
            by_key.get((name, group.train_size), {}) if name != group.system else {}
            for name in (_PLAIN, _UNREWARDED)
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
    """Tabulate the tagger's mistakes on the samples, as means over seeds and epochs."""
    # The first epoch is left out, as it has no trained tagger to make mistakes.
    rows = [["System", "Distinct samples kept", "Missed", "Wrongly marked", "Words at fault"]]
    rows[0] += [f"Mistakes, over `{_UNREWARDED}`'s", "Confirmed by the witness"]
    groups = _judged(read_groups(folder), _SYSTEMS + _ON_ALL_SITES[1:])
    usual = {one.train_size: _count_mistakes(one) for one in groups if one.system == _UNREWARDED}
    for group in groups:
        epochs, control = _hunted_epochs(group), usual.get(group.train_size)
        names = ("missed", "wrongly_marked", "words_at_fault")
        counts = [(one["kept"], *(one["finds"][name] for name in names)) for one in epochs]
        shares = [one["finds"]["confirmed"] for one in epochs if "confirmed" in one["finds"]]
        rows.append(
            [
                f"`{group.system}`",
                *(f"{fmean(own):,.0f}" for own in zip(*counts, strict=True)),
                f"{_count_mistakes(group) / control:.1f}×" if control else "",
                f"{fmean(shares):.0%}" if shares else "",
            ]
        )
    return rows


def on_all_sites(folder: Path) -> Rows:
    """Tabulate the tagger that is trained on all sites, without and with judged samples."""
    rows = [["System", "Steps", "Held-out F1", "Test F1", "Panel AUC", "Over `sites-plain`"]]
    plain: dict[int, Record] = {}
    for group in _judged(read_groups(folder), _ON_ALL_SITES):
        records = group.by_seed.values()
        rows.append(
            [
                f"`{group.system}`",
                f"{fmean(sum(one['steps'] for one in own['epochs']) for own in records):,.0f}",
                format_spread([own["decoding"]["f1_there"] for own in records]),
                format_spread(group.values("scores")),
                format_spread(group.values("scores", "panel_auc")),
                format_gain(paired_panel_gain(group.by_seed, plain)),
            ]
        )
        plain = group.by_seed
    return rows


def _judged(groups: list[Group], systems: Sequence[str]) -> list[Group]:
    own = [group for group in groups if group.system in systems]
    own = [one for one in own if all("panel_auc" in run["scores"] for run in one.by_seed.values())]
    return sorted(own, key=lambda group: (group.train_size, systems.index(group.system)))


def _hunted_epochs(group: Group) -> list[Record]:
    return [epoch for record in group.by_seed.values() for epoch in record["epochs"][1:]]


def _count_mistakes(group: Group) -> float:
    found = (epoch["finds"] for epoch in _hunted_epochs(group))
    return fmean(one["missed"] + one["wrongly_marked"] for one in found)


TABLES = {"judged": gains, "finds": finds, "all-sites": on_all_sites}
