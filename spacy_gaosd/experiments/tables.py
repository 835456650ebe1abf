"""The tables of the ablations, the reward check, the record attempt and the detector."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, Field

from ..moderation.rates import Rate
from .cells import Rows, format_gain, format_models, format_spread, format_test_f1
from .comparing import F1, Group, paired_gain, read_groups
from .records import Record, check_file, read_json, read_record
from .reward_check import FOLDER, RANDOM

BASELINES = ("no-augmentation", "udr-minus")
# GAOSD's table 2: dev F1, with BERT-base and GPT-2 on all of train.
_PAPERS_ABLATIONS = {
    "no-augmentation": "none",
    "udr-minus": "66.59",
    "gaosd": "74.21",
    "gaosd-paper": "74.21",
    "ur-minus": "68.99",
    "dr-minus": "69.51",
    "dt-minus": "61.72",
}
_PUBLISHED = [
    ["HITSZ-HLT, the shared task's winner", "", "no", "", "75.0", "89.7", "70.83"],
    ["GAOSD, as its paper claims", "BERT-base", "no", "", "78.9", "92.4", "73.27"],
]


def list_ablations(folder: Path) -> list[Group]:
    order = list(_PAPERS_ABLATIONS)
    groups = [group for group in read_groups(folder) if group.system in order]
    return sorted(groups, key=lambda group: (group.train_size, order.index(group.system)))


def ablations(folder: Path) -> Rows:
    groups = list_ablations(folder)
    by_key = {(group.system, group.train_size): group.by_seed for group in groups}
    rows = [["Posts", "System", "Seeds", "Dev F1", "Test F1"]]
    rows[0] += [*(f"Over `{name}`" for name in BASELINES), "The paper's dev F1"]
    for group in groups:
        rivals = (
            BASELINES[: BASELINES.index(group.system)] if group.system in BASELINES else BASELINES
        )
        gains = [
            paired_gain(group.by_seed, by_key.get((name, group.train_size), {}))
            if name in rivals
            else None
            for name in BASELINES
        ]
        rows.append(
            [
                *_describe(group),
                str(len(group.by_seed)),
                *(format_spread(group.values(block)) for block in ("dev_scores", "scores")),
                *map(format_gain, gains),
                _PAPERS_ABLATIONS[group.system],
            ]
        )
    return rows


def by_devs_threshold(folder: Path) -> Rows:
    rows = [["Posts", "System", "Dev's thresholds", "Dev F1", "Test F1"]]
    for group in sorted(read_groups(folder), key=lambda group: group.train_size):
        if group.system in ("no-augmentation", "udr-minus", "gaosd", "gaosd-any-span"):
            chosen = [
                one.get("if_chosen") or one["decoding"] | {"test_f1": one["scores"][F1]}
                for one in group.by_seed.values()
            ]
            thresholds = ", ".join(str(one["threshold"]) for one in chosen)
            f1s = (format_spread([one[name] for one in chosen]) for name in ("f1_there", "test_f1"))
            rows.append([*_describe(group), thresholds, *f1s])
    return rows


def costs(folder: Path) -> Rows:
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
    return rows + _PUBLISHED


def reward_check(folder: Path) -> Rows:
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
