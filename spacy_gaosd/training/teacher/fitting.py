"""Fitting the teacher's mix on dev rows, and checking that it gains enough to distil from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...core.decoding import sigmoid
from ...core.languages import ENGLISH
from ...core.ragged import Cuts
from ...core.results import TOXIC
from ...core.stats import evenly_spaced, measure_auc
from ..data.sources import Source, read_source
from .council import EARLIER, HEADS
from .mixing import Corpora, Labels, Logits, Opinions, Table, cross_validate, find_labels, fit_mix

MIX_FORMAT = 1
# The AUC gains needed over the earlier pipeline: on dev rows, and on sites that neither has seen.
_LEAST_GAINS = {"dev": 0.03, "unseen": 0.02}
_MOST_UNSEEN = 2000
# The weight of a source's own head in the logits of that source's comments.
_SAY_OF_OWN_HEAD = 0.5


def read_unseen(sources: Sequence[Source], assets: Path) -> Corpora:
    """Read some rows of each English source that is not trained on, except the panel's files."""
    trained = {source.corpus for source in sources if source.role == "train"}
    return {
        one.corpus: evenly_spaced(read_source(one, assets), _MOST_UNSEEN)
        for one in sources
        if (one.language, one.role, one.panel) == (ENGLISH, "none", "")
        and one.corpus not in trained
        and (assets / one.path).exists()
    }


class OwnHead(NamedTuple):
    """The head that learnt one source's labels, and so knows best what its raters meant."""

    name: str
    offset: float  # From its scale to the mix's.

    def blend(self, mixed: Logits, opinions: Opinions) -> Logits:
        """Move the mixed logits of that source's sentences halfway to this head's."""
        # A student is not told the source, and must infer it from the text.
        return mixed + _SAY_OF_OWN_HEAD * (opinions[self.name] + self.offset - mixed)


def fit_teacher(
    table: Table, dev: Corpora, unseen: Corpora, ask: Callable[[list[str]], tuple[Opinions, Cuts]]
) -> dict[str, Any]:
    """Return each label's mix and AUCs, and the gains that decide whether to distil.

    `ask` gives every model's logits for the sentences of some texts.
    """
    corpora = {**dev, **unseen}
    opinions, cuts = ask([post.text for posts in corpora.values() for post in posts])

    def worst(logits: Logits, labels: Labels) -> Logits:
        return np.maximum.reduceat(logits, cuts[:-1])[labels.rows]

    def compare(labels: Labels, **scorers: Logits) -> dict[str, float]:
        is_toxic = labels.shares >= 0.5
        aucs = {name: measure_auc(worst(own, labels), is_toxic) for name, own in scorers.items()}
        return {"rows": len(is_toxic), "positive": int(is_toxic.sum()), **aucs}

    report: dict[str, Any] = {"format_version": MIX_FORMAT, "heads": table}
    report |= {"mixes": {}, "own_heads": {}, "auc": {}}
    for label, heads in table.items():
        sources, earlier = find_labels(corpora, heads), opinions[f"{EARLIER}:{label}"]
        mix, mixed = fit_mix(opinions, cuts, sources), cross_validate(opinions, cuts, sources)
        report["mixes"][label], report["auc"][label] = mix._asdict(), {"dev": {}}
        report["own_heads"][label] = own_heads = {}
        for name, labels in sources.items():
            own = worst(opinions[head := f"{HEADS}:{heads[name][0]}"], labels)
            # Align the two scales where the head is least sure.
            offset = np.average(worst(mixed, labels) - own, weights=sigmoid(own) * sigmoid(-own))
            own_heads[name] = OwnHead(head, float(offset))
            if len(set(labels.shares >= 0.5)) == 2:
                taught = own_heads[name].blend(mixed, opinions)
                aucs = compare(labels, earlier=earlier, mix=mixed, teacher=taught)
                report["auc"][label]["dev"][name] = aucs
        if label == TOXIC:
            report["auc"][label]["unseen"] = {
                name: compare(labels, earlier=earlier, mix=mixed, teacher=mixed)
                for name, labels in find_labels(corpora, {one: [TOXIC] for one in unseen}).items()
            }
    report["gains"] = gains = {
        rows: fmean(one["teacher"] - one["earlier"] for one in own.values())
        for rows, own in report["auc"][TOXIC].items()
        if own
    }
    report["is_ready"] = all(gains.get(rows, 0) >= least for rows, least in _LEAST_GAINS.items())
    return report


def format_report(report: Mapping[str, Any]) -> Iterator[str]:
    columns = ("earlier", "mix", "teacher")
    yield f"{'AUC':<36}{'Rows':>6}" + "".join(f"{name.title():>9}" for name in columns)
    for label, by_rows in report["auc"].items():
        for name, one in (pair for own in by_rows.values() for pair in own.items()):
            figures = "".join(f"{100 * one[column]:>9.1f}" for column in columns)
            yield f"{f'{label}, {name}':<36}{one['rows']:>6}{figures}"
    for rows, gain in report["gains"].items():
        yield f"Gain on {rows} rows: {100 * gain:+.1f}, of {100 * _LEAST_GAINS[rows]:.0f} needed."
