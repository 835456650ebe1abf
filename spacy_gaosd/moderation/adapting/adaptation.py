"""Learning a site's decisions, judging the result, and saving it unless it is worse."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from ...core.errors import InputError
from ...core.posts import text_hash
from ...core.results import Result
from ...formats.comment_files import ReadOptions, TextKeys
from ...formats.outputs import require_replaceable_by_pipeline, save_pipeline
from ...pipeline.loading import ModelSource, copy_pipeline, find_tagger
from ...pipeline.prediction import Predictor
from ..cases import flag_cases, read_cases
from ..decisions import CHANGED, describe_skipped
from .checks import start_checks
from .encoding import EncodedTexts
from .fitting import fit_layer
from .lessons import Example, Lesson, unpack
from .reading import read_examples
from .report import WORSE, Adaptation, FlagChange, SpanChange

_FEWEST_DECISIONS = 20
_FOLDS = 4
_LEARNT = "learnt before"


def adapt(
    corpus: str | Path,
    *,
    output: str | Path,
    model: ModelSource = None,
    cases: str | Path | None = None,
    force: bool = False,
    label_key: str | None = None,
    text_key: TextKeys = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Adaptation:
    """Save a copy of the pipeline that has learnt a site's decisions and corrected words.

    Args:
        corpus: A table of labelled comments, a folder of such tables, or a `.spacy` file.
        output: The folder for the new pipeline.
        model: The pipeline to adapt. If it was adapted before, it keeps those decisions too.
        cases: A table of sentences that must, or must not, be flagged. They are not learnt from.
        force: Whether to save the pipeline even if it is worse.
        label_key, text_key, format, encoding, sheet: How to read the tables of `corpus`.

    Returns:
        The report. Its `is_saved` is false if the pipeline was worse, and so was not saved.
    """
    require_replaceable_by_pipeline(Path(output), inputs=[model])
    nlp = copy_pipeline(model)
    own_cases = read_cases(nlp, Path(cases), encoding) if cases else []
    options = ReadOptions(text_key, format, encoding, sheet)
    examples, skipped, skipped_files = read_examples(nlp, Path(corpus), options, label_key)

    checks = start_checks(nlp, own_cases)
    report = _learn(nlp, examples, skipped, str(corpus))
    report.skipped_files = skipped_files
    report.checks = [one._replace(after=flag_cases(nlp, one.cases)) for one in checks]
    report.is_saved = force or report.verdict != WORSE
    if report.is_saved:
        nlp.meta["adapted_on"] = report.trained_on + report.remembered
        save_pipeline(nlp, Path(output))
    return report


def _learn(
    nlp: Language, examples: Sequence[Example], skipped: Counter[str], name: str
) -> Adaptation:
    """Fit `nlp`'s site layer to these examples and earlier rounds', and report the change."""
    tagger = find_tagger(nlp)
    predictor, layer = tagger.predictor, tagger.model.site_layer
    earlier = {one.text_hash: one for one in unpack(layer.lessons)}
    examples = [*_reconcile(examples, earlier, skipped)]
    _require_enough(examples, earlier, predictor, name, skipped)

    encoded = EncodedTexts(predictor, [one.text for one in examples], "Decisions")
    lessons = encoded.lessons(examples, [*layer.terms, *layer.marks])
    new = [i for i, one in enumerate(lessons) if _is_new(one, earlier.get(one.text_hash))]
    skipped[_LEARNT] += len(lessons) - len(new)
    if not new:
        raise InputError(f"The pipeline has already learnt every decision in {name}.")
    every = earlier | {one.text_hash: one for one in lessons}

    # Each new decision is judged by a layer that did not learn it.
    old, after = encoded.results(layer), dict[int, Result]()
    for fold in range(_FOLDS):
        held_out = {lessons[i].text_hash: i for i in new if lessons[i].text_hash % _FOLDS == fold}
        others = [one for key, one in every.items() if key not in held_out]
        results = encoded.results(fit_layer(others, predictor))
        after |= {index: results[index] for index in held_out.values()}
    tagger.model.site_layer = fit_layer([*every.values()], predictor)

    report = Adaptation(len(new), len(every) - len(new), None, None, skipped=+skipped)
    if labelled := [i for i in new if examples[i].is_toxic is not None]:
        folds = [lessons[i].text_hash % _FOLDS for i in labelled]
        labels = [bool(examples[i].is_toxic) for i in labelled]
        report.flags = FlagChange.of(
            labels, folds, *([own[i] for i in labelled] for own in (old, after))
        )
    if marked := [i for i in new if examples[i].ranges is not None]:
        gold = [examples[i].ranges or [] for i in marked]
        report.spans = SpanChange.of(gold, *([own[i] for i in marked] for own in (old, after)))
    return report


def _reconcile(
    examples: Sequence[Example], earlier: dict[int, Lesson], skipped: Counter[str]
) -> Iterator[Example]:
    """Yield the examples that earlier rounds do not override. The later decision wins."""
    for example in examples:
        if (other := earlier.get(text_hash(example.text))) is None:
            yield example
        elif other.is_toxic != example.is_toxic:
            skipped[CHANGED] += 1
            if example.time >= other.time:
                yield example
        elif example.ranges is None and (other.added or other.cleared):
            # The same label again does not take back the words that were corrected.
            skipped[_LEARNT] += 1
        else:
            yield example._replace(time=max(example.time, other.time))


def _is_new(lesson: Lesson, earlier: Lesson | None) -> bool:
    said = [(one.is_toxic, [*one.added], [*one.cleared]) for one in (lesson, earlier) if one]
    return not earlier or said[0] != said[1]


def _require_enough(
    examples: Sequence[Example],
    earlier: dict[int, Lesson],
    predictor: Predictor,
    name: str,
    skipped: Counter[str],
) -> None:
    if len({*earlier, *(text_hash(one.text) for one in examples)}) < _FEWEST_DECISIONS:
        few = (
            f"{name} has {len(examples)} labelled posts. Adapting needs at least "
            f"{_FEWEST_DECISIONS} different ones, and a few hundred to show a gain."
        )
        raise InputError(" ".join([few, *describe_skipped(+skipped)]))
    if any(one.ranges for one in examples):
        return
    if not predictor.model.settings.reads_sentences:
        raise InputError(
            f"{name} has no spans, and this pipeline can learn from nothing else. "
            "Adapt a shipped one."
        )
    labels = {one.is_toxic for one in examples} | {one.is_toxic for one in earlier.values()}
    if not {True, False} <= labels:
        raise InputError(
            f"All the decisions in {name} are the same, so they do not show where your line is. "
            "Adapting needs both toxic and clean comments: try `gaosd scan --sample`."
        )
