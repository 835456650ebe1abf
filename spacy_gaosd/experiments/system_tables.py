"""The tables that set the papers' other systems beside ours."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from ..decoding import AGGREGATIONS
from .cells import Rows, format_models, format_spread, format_test_f1
from .comparing import Group, read_groups

# Test F1 in each paper's table 1.
_PAPERS = {
    "bilstm-crf": "57.05",
    "bert-crf": "62.22",
    "dual-mrc": "64.75",
    "saner": "65.19",
    "hitsz-hlt": "70.83",
    "roberta-tagger": "67.8",
    "pseudo-labeling": "68.2",
    "classifier-tagger": "67.0",
    "tagging-classifier": "68.3",
    "word-logreg": "55.6",
    "attention-logreg": "52.4",
    "crf": "52.3",
    "lstm": "53.8",
    "bilstm": "53.0",
    "lstm-glove": "49.7",
    "stock-spancat": "",
}
# Skoltech's table 2 (the tagging classifier on dev), and its table 3 (test, at 0.5 and 0.6).
_PAPERS_RULES = {"none": 68.5, "min": 64.1, "max": 67.3, "mean": 67.0, "naive_bayes": 65.3}
_PAPERS_THRESHOLDS = {
    "roberta-tagger": ["66.8", "67.8"],
    "pseudo-labeling": ["67.4", "68.2"],
    "classifier-tagger": ["66.4", "67.0"],
    "tagging-classifier": ["68.1", "68.3"],
}
_CURVES = ("roberta-tagger", "tagging-classifier")
_NOT_RUN = "not run"


def systems(folder: Path) -> Rows:
    rows = [["System", "Encoder or vectors", "Dev F1", "Test F1", "The paper's", "Minutes"]]
    found = _at_full_size(folder)
    for system, papers in _PAPERS.items():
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
    rows = [["`tagging-classifier`", *(f"`{rule}`" for rule in AGGREGATIONS)]]
    for group in _at_full_size(folder)["tagging-classifier"]:
        scores = (_by_rule(group, "dev", rule, "0.5") for rule in AGGREGATIONS)
        rows.append([format_models(group), *scores])
    return [*rows, ["The paper's", *(str(_PAPERS_RULES[rule]) for rule in AGGREGATIONS)]]


def thresholds(folder: Path) -> Rows:
    rows = [["System", "Encoder", "At 0.5", "At 0.6", "The paper's at 0.5", "At 0.6"]]
    found = _at_full_size(folder)
    for system, papers in _PAPERS_THRESHOLDS.items():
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
    """Test F1, in per cent, at each size."""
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
