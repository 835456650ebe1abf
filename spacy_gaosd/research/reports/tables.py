"""Each table of the docs, from a folder of results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from statistics import fmean

import srsly
from pydantic import BaseModel, Field

from ...core.decoding import AGGREGATIONS
from ...core.stats import Rate
from ..experiments.records import Record, check_file, read_json, read_record
from ..experiments.reward_check import FOLDER, RANDOM
from .groups import (
    F1,
    Group,
    Rows,
    format_gain,
    format_models,
    format_spread,
    format_test_f1,
    paired_gain,
    read_groups,
)

_PRINTED = srsly.read_yaml(Path(__file__).with_name("published.yml"))
BASELINES = ("no-augmentation", "udr-minus")
_CURVES = ("roberta-tagger", "tagging-classifier")
_NOT_RUN = "not run"


def list_ablations(folder: Path) -> list[Group]:
    order = list(_PRINTED["ablations"])
    groups = [group for group in read_groups(folder) if group.system in order]
    return sorted(groups, key=lambda group: (group.train_size, order.index(group.system)))


def ablations(folder: Path) -> Rows:
    """Tabulate each ablation's F1, its gains over the baselines and the paper's figure."""
    groups = list_ablations(folder)
    by_key = {(group.system, group.train_size): group.by_seed for group in groups}
    rows = [["Posts", "System", "Seeds", "Dev F1", "Test F1"]]
    rows[0] += [*(f"Over `{name}`" for name in BASELINES), "The paper's dev F1"]
    for group in groups:
        rivals = list(takewhile(group.system.__ne__, BASELINES))
        others = (by_key.get((name, group.train_size), {}) for name in rivals)
        gains = [paired_gain(group.by_seed, other) for other in others]
        gains += [None] * (len(BASELINES) - len(rivals))
        rows.append(
            [
                *_describe(group),
                str(len(group.by_seed)),
                *(format_spread(group.values(block)) for block in ("dev_scores", "scores")),
                *map(format_gain, gains),
                _PRINTED["ablations"][group.system],
            ]
        )
    return rows


def by_devs_threshold(folder: Path) -> Rows:
    """Tabulate the main systems' F1 at the thresholds that were chosen on dev."""
    rows = [["Posts", "System", "Dev's thresholds", "Dev F1", "Test F1"]]
    for group in sorted(read_groups(folder), key=lambda group: group.train_size):
        if group.system in (*BASELINES, "gaosd-paper", "gaosd"):
            chosen = [
                one.get("if_chosen") or one["decoding"] | {"test_f1": one["scores"][F1]}
                for one in group.by_seed.values()
            ]
            thresholds = ", ".join(str(one["threshold"]) for one in chosen)
            f1s = (format_spread([one[name] for one in chosen]) for name in ("f1_there", "test_f1"))
            rows.append([*_describe(group), thresholds, *f1s])
    return rows


def costs(folder: Path) -> Rows:
    """Tabulate each ablation's steps and minutes, and the quality of its samples."""
    rows = [["Posts", "System", "Steps", "Minutes", "Usable", "Distinct bigrams", "Copies", "KL"]]
    for group in list_ablations(folder):
        runs = [record["epochs"] for record in group.by_seed.values()]
        steps = fmean(sum(epoch["steps"] for epoch in epochs) for epochs in runs)
        minutes = fmean(record["seconds"] / 60 for record in group.by_seed.values())
        rows.append([*_describe(group), f"{steps:.0f}", f"{minutes:.1f}", *_sampling(runs)])
    return rows


def _sampling(runs: Sequence[Sequence[Record]]) -> list[str]:
    if not runs[0][0]["dropped"]:
        return 4 * [""]
    shares = [
        " to ".join(f"{fmean(epochs[place][name] for epochs in runs):.0%}" for place in (0, -1))
        for name in ("usable", "distinct_bigrams")
    ]
    copies = fmean(sum(epoch["dropped"]["copy"] for epoch in epochs) for epochs in runs)
    kls = [[epoch["kl"] for epoch in epochs if epoch["kl"] is not None] for epochs in runs]
    return [*shares, f"{copies:.0f}", f"{fmean(own[-1] for own in kls):.1f}" if all(kls) else ""]


def record_attempts(folder: Path) -> Rows:
    """Tabulate the systems whose names start with "best", beside the published records."""
    rows = [["System", "Encoder", "More than the task's data", "Held-out F1"]]
    rows[0] += ["Precision", "Recall", "Test F1"]
    for group in read_groups(folder):
        if group.system.startswith("best"):
            records = list(group.by_seed.values())
            rows.append(
                [
                    f"`{group.system}`",
                    format_models(group),
                    "yes" if records[0]["beyond_shared_task"] else "no",
                    format_spread(group.values("decoding", "f1_there")),
                    *(format_spread(group.values("scores", f"{F1[:-1]}{part}")) for part in "pr"),
                    format_test_f1(group),
                ]
            )
    return rows + _PRINTED["records"]


def paper_system(folder: Path) -> Rows:
    """Tabulate the paper's own models, with and without samples, beside its published F1."""
    found = _at_full_size(folder)
    plain = {seed: one for group in found["paper-tagger"] for seed, one in group.by_seed.items()}
    rows = [["System", "Dev F1", "Test F1", "Over `paper-tagger`"]]
    for system in ("paper-tagger", "paper-system"):
        rival = plain if system == "paper-system" else {}
        rows += [
            [
                f"`{system}`",
                format_spread(group.values("dev_scores")),
                format_test_f1(group),
                format_gain(paired_gain(group.by_seed, rival)),
            ]
            for group in found[system]
        ] or [[f"`{system}`", "", _NOT_RUN, ""]]
    return [*rows, ["GAOSD, as its paper claims", "74.21", "73.27", ""]]


def reward_check(folder: Path) -> Rows:
    """Tabulate the dev F1 from each reward's half of the samples, against a random half."""
    records = list(map(read_record, sorted((folder / FOLDER).glob("*.json"))))
    halves: dict[str, dict[int, Record]] = {}
    for record in records:
        for name, result in record["halves"].items():
            halves.setdefault(name, {})[record["seed"]] = result
    return [["Half chosen by", "Seeds", "Dev F1", "Over a random half"]] + [
        [
            name,
            str(len(by_seed)),
            format_spread([result["dev_scores"][F1] for result in by_seed.values()]),
            format_gain(None if name == RANDOM else paired_gain(by_seed, halves[RANDOM])),
        ]
        for name, by_seed in halves.items()
    ]


class _DetectorScores(BaseModel):
    accuracy: float = Field(alias="cats_generated_accuracy", ge=0, le=1)
    posts: int = Field(alias="cats_generated_posts", gt=0)


def detector(folder: Path) -> Rows:
    rows = [["Detector", "Accuracy"]]
    for path in sorted((folder / "detector").glob("*.json")):
        own = check_file(path, _DetectorScores, read_json(path))
        rows.append([path.stem, str(Rate(round(own.accuracy * own.posts), own.posts))])
    return [*rows, ["The paper's, on BERT-base", "92.7% of 4,000"]]


def _describe(group: Group) -> list[str]:
    return [f"{group.train_size:,}", f"`{group.system}`"]


def systems(folder: Path) -> Rows:
    """Tabulate the papers' other systems at full size, beside their published F1."""
    rows = [["System", "Encoder or vectors", "Dev F1", "Test F1", "The paper's", "Minutes"]]
    found = _at_full_size(folder)
    for system, papers in _PRINTED["systems"].items():
        rows += [
            [
                f"`{system}`",
                format_models(group),
                format_spread(group.values("dev_scores")),
                format_test_f1(group),
                papers,
                f"{fmean(one['seconds'] for one in group.by_seed.values()) / 60:.1f}",
            ]
            for group in found[system]
        ] or [[f"`{system}`", "", "", _NOT_RUN, papers, ""]]
    return rows


def word_rules(folder: Path) -> Rows:
    """Tabulate dev F1 for each rule that makes a word's score from its pieces' scores."""
    rows = [["`tagging-classifier`", *(f"`{rule}`" for rule in AGGREGATIONS)]]
    for group in _at_full_size(folder)["tagging-classifier"]:
        scores = (_by_rule(group, "dev", rule, "0.5") for rule in AGGREGATIONS)
        rows.append([format_models(group), *scores])
    return [*rows, ["The paper's", *(str(_PRINTED["rules"][rule]) for rule in AGGREGATIONS)]]


def thresholds(folder: Path) -> Rows:
    """Tabulate test F1 at the thresholds 0.5 and 0.6, beside the paper's."""
    rows = [["System", "Encoder", "At 0.5", "At 0.6", "The paper's at 0.5", "At 0.6"]]
    found = _at_full_size(folder)
    for system, papers in _PRINTED["thresholds"].items():
        own = [
            [format_models(group), *(_by_rule(group, "test", "none", at) for at in ("0.5", "0.6"))]
            for group in found[system]
        ]
        rows += [[f"`{system}`", *cells, *papers] for cells in own or [["", _NOT_RUN, ""]]]
    return rows


def learning_curves(folder: Path) -> Rows:
    curves = list_learning_curves(folder)
    sizes = sorted({size for curve in curves.values() for size in curve})
    return [["Training posts", *curves]] + [
        [f"{size:,}", *(f"{curve[size]:.1f}" if size in curve else "" for curve in curves.values())]
        for size in sizes
    ]


def list_learning_curves(folder: Path) -> dict[str, dict[int, float]]:
    """Return each system's test F1, in per cent, at each training size."""
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for group in sorted(read_groups(folder), key=lambda group: group.train_size):
        if group.system in _CURVES:
            name = f"{group.system}, {format_models(group)}"
            curves[name][group.train_size] = 100 * fmean(group.values("scores"))
    return {name: curve for name, curve in sorted(curves.items()) if len(curve) > 1}


def _at_full_size(folder: Path) -> dict[str, list[Group]]:
    found = defaultdict(list)
    for group in read_groups(folder):
        if not any("dual.train_size" in one.get("settings", {}) for one in group.by_seed.values()):
            found[group.system].append(group)
    return found


def _by_rule(group: Group, split: str, rule: str, threshold: str) -> str:
    return format_spread([own[rule][threshold] for own in group.values("f1_by_rule", split)])


TABLES: dict[str, Callable[[Path], Rows]] = {
    "ablations": ablations,
    "devs-threshold": by_devs_threshold,
    "paper": paper_system,
    "costs": costs,
    "record": record_attempts,
    "reward-check": reward_check,
    "detector": detector,
    "systems": systems,
    "word-rules": word_rules,
    "thresholds": thresholds,
    "learning-curves": learning_curves,
}
