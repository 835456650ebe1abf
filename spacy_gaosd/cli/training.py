"""The commands for training a pipeline."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..core.errors import InputError
from ..formats.files import (
    replacing_pipeline,
    require_replaceable_by_pipeline,
    save_pipeline,
    write_json,
)
from .options import Config, Encoder, Generator, Profile


def train(
    context: typer.Context,
    config: Config,
    profile: Profile = "auto",
    data: Annotated[str, Option(help="A file in data/, beside the config.")] = "",
    encoder: Encoder = "",
    generator: Generator = "",
    reward: Annotated[str, Option(help="A registered reward in place of the profile's.")] = "",
    output: Annotated[Path, Option(help="The folder for models.")] = Path("training"),
    generated: Annotated[Path, Option(help="The folder for samples.")] = Path("corpus/generated"),
    assets: Annotated[
        Path | None, Option(help="The workflow's data, to credit in the pipeline's meta.")
    ] = None,
) -> None:
    """Train the tagger and the generator together, or resume doing so.

    Further options override the config, as in `spacy train`: --paths.train, --dual.epochs 5.
    """
    from spacy.cli._util import parse_config_overrides

    from ..models.devices import default_device, has_bfloat16
    from ..training.data.sources import list_sources
    from ..training.gaosd.loop import DualRun
    from ..training.provenance import record_origin
    from ..training.settings import choose_profile, load_settings, model_overrides

    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise InputError(f"There is no option {argument}. See `gaosd train --help`.")
    overrides = parse_config_overrides(context.args)
    overrides |= model_overrides(encoder=encoder, generator=generator, reward=reward)

    device = default_device()
    profile, reason = choose_profile(profile, data)
    precision = "which has bfloat16" if has_bfloat16(device.type) else "in float32"
    print(f"Profile {profile}, {reason}. Training on {device.type.upper()}, {precision}.")
    settings = load_settings(config, profile, overrides, data)
    table = list_sources(config.parent / "sources.yml") if assets else []
    best = DualRun(settings, output, generated).train().best
    if assets:
        present = [source for source in table if (assets / source.path).exists()]
        record_origin(output / "model-trained", settings, present)
    print(f"Wrote {output / 'model-trained'}: epoch {best.epoch}, dev F1 {100 * best.dev_f1:.2f}.")


def threshold(
    model: Annotated[Path, Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, Argument(help="Posts that it was not trained on.")],
    output: Annotated[Path, Argument(help="Where to save the pipeline.")],
    comments: Annotated[
        Path | None, Option(help="A corpus with clean comments that it was not trained on.")
    ] = None,
    max_marked: Annotated[
        float, Option(min=0, max=1, help="The share of those that may get a span.")
    ] = 0.04,
    max_fpr: Annotated[
        float, Option(min=0, max=1, help="The share of those that may be flagged.")
    ] = 0.01,
    scores: Annotated[Path | None, Option(help="A JSON file for each threshold's F1.")] = None,
) -> None:
    """Save a copy of a pipeline with the threshold that gives the best character F1.

    Its focus is chosen too, unless that is 0.
    With --comments, also keep spans off clean comments, and choose the flag threshold.
    """
    from ..formats.corpus import read_corpus
    from ..pipeline import thresholds
    from ..pipeline.loading import find_tagger, load_pipeline

    nlp = load_pipeline(model)
    tagger = find_tagger(nlp)
    posts = read_corpus(corpus, tagger.key)
    clean, _ = thresholds.split_by_label(read_corpus(comments, tagger.key) if comments else [])
    if comments and not clean:
        raise InputError(f"{comments} has no comment with doc.cats['toxic'] below 0.5.")
    if clean and nlp.meta.get("training_data", {}).get("labelled_clean") == 0:
        print("The pipeline has seen no clean comment, so --max-marked does not apply.")
        max_marked = 1

    with replacing_pipeline(output) as draft:
        tagger.model.use_gpu()
        report: dict[str, Any] = {"posts": len(posts)}
        allowed = None
        if clean:
            # Focus leaves a comment's highest score as it is, so it can be chosen after.
            marked = thresholds.choose_flag(nlp, clean, max_fpr)
            flag = tagger.cfg["flag_threshold"]
            limit = max(max_marked, min(marked.values()))
            allowed = [value for value, share in marked.items() if share <= limit]
            report |= {"flag_threshold": flag, "clean": len(clean), "marked_by_threshold": marked}
        curve = thresholds.choose_decoding(nlp, posts, allowed)
        nlp.to_disk(draft)
    best, focus = tagger.cfg["threshold"], tagger.cfg["focus"]
    if scores:
        write_json(scores, {"threshold": best, "focus": focus, "f1_by_threshold": curve, **report})
    print(f"Wrote {output}: threshold {best}, focus {focus}.")
    print(f"Its F1 is {100 * curve[best]:.2f} on {len(posts):,} posts.")
    if clean:
        print(f"It marks {marked[best]:.1%} of {len(clean):,} clean comments.")
        print(f"Flag threshold {flag:.4f}: at most {max_fpr:.1%} of them are above it.")


def measure(
    model: Annotated[Path, Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, Argument(help="The folder that `gaosd prepare` wrote to.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
) -> None:
    """Measure a pipeline on clean comments, identity terms, disguised words and span types."""
    from ..core.intervals import figures_to_json
    from ..pipeline.loading import load_pipeline
    from ..training.evaluation import measure

    figures = measure(load_pipeline(model), corpus)
    write_json(output, figures_to_json(figures))
    del figures["identity"]["groups"]
    _print_tree(figures)
    print(f"Wrote {output}, which also has each identity group.")


def _print_tree(figures: dict[str, Any], indent: str = "") -> None:
    for name, figure in figures.items():
        if isinstance(figure, dict):
            print(f"{indent}{name}")
            _print_tree(figure, f"{indent}  ")
        else:
            shown = round(figure, 4) if isinstance(figure, float) else figure
            print(f"{indent + name:30} {shown!s}")


def distil(
    teacher: Annotated[Path, Argument(help="A trained transformer pipeline.")],
    corpora: Annotated[Path, Argument(help="A folder of .spacy or .jsonl files, for their texts.")],
    output: Annotated[Path, Argument(help="Where to save the small pipeline.")],
    generated: Annotated[str, Option(help="A folder of generated posts.")] = "",
    swapped: Annotated[int, Option(min=0, help="Excerpts with words swapped.")] = 200_000,
    disguised: Annotated[int, Option(min=0, help="Excerpts with words disguised.")] = 20_000,
    renamed: Annotated[int, Option(min=0, help="Texts with groups renamed.")] = 30_000,
    epochs: Annotated[int, Option(min=1, help="Passes over all the texts.")] = 5,
    seed: int = 0,
    cache: Annotated[Path, Option(help="For the teacher's labels.")] = Path("training/labels"),
) -> None:
    """Train a small, fast pipeline from scratch to copy a transformer pipeline's scores."""
    from ..training.compression import load_transformer_pipeline
    from ..training.distillation.student import Recipe, distil, read_texts

    require_replaceable_by_pipeline(output, inputs=[teacher, corpora])
    student = distil(
        load_transformer_pipeline(teacher, or_int8=True),
        read_texts(corpora),
        # A run without samples leaves the folder empty.
        read_texts(Path(generated), may_be_empty=True) if generated else [],
        Recipe(swapped, disguised, renamed, epochs, seed),
        cache,
    )
    save_pipeline(student, output)
    print(f"Wrote {output}. Choose its thresholds with `gaosd threshold`.")


def quantize(
    model: Annotated[str, Argument(help="A transformer pipeline's folder or package.")],
    output: Annotated[Path, Argument(help="Where to save the copy.")],
    screen: Annotated[str, Option(help="Its distilled form, to clear harmless sentences.")] = "",
    pieces: Annotated[int, Option(min=0, help="Trim a Unigram vocabulary to this many.")] = 0,
    texts: Annotated[list[Path] | None, Option(help="A corpus whose pieces to keep.")] = None,
) -> None:
    """Save a copy of a pipeline whose encoder runs in int8 on ONNX Runtime."""
    from ..formats.corpus import read_corpus
    from ..training.compression import add_screen, to_int8

    require_replaceable_by_pipeline(output, inputs=[model, screen or None])
    if bool(pieces) != bool(texts):
        raise InputError("--pieces and --texts go together.")
    nlp = to_int8(model, pieces, [post.text for path in texts or [] for post in read_corpus(path)])
    if screen:
        add_screen(nlp, screen)
    save_pipeline(nlp, output)
    print(f"Wrote {output}")


def fit_languages(
    model: Annotated[str, Argument(help="A multilingual pipeline's folder, or its name.")],
    corpora: Annotated[Path, Argument(help="The folder that `gather-languages` wrote to.")],
    output: Annotated[Path, Argument(help="Where to save the copy.")],
) -> None:
    """Fit a pipeline's n-gram vote and calibration, and list the languages that pass on dev."""
    from ..pipeline.loading import load_pipeline
    from ..training.languages import fitting

    require_replaceable_by_pipeline(output, inputs=[model, corpora])
    nlp = load_pipeline(model)
    for language, (auc, is_listed, is_calibrated) in fitting.fit_languages(nlp, corpora).items():
        notes = ["listed" if is_listed else "not listed", *is_calibrated * ["calibrated"]]
        print(f"{language}: dev AUC {100 * auc:.1f}, {', '.join(notes)}.")
    save_pipeline(nlp, output)
    print(f"Wrote {output}.")


def fit_teacher(
    model: Annotated[Path, Argument(help="A pipeline that was trained on the data `heads`.")],
    table: Annotated[Path, Argument(help="Which source's heads mean each label.")],
    sources: Annotated[Path, Argument(help="The table of sources.")],
    assets: Annotated[Path, Argument(help="The folder with their files.")],
    corpora: Annotated[Path, Argument(help="The folder that `gather-heads` wrote to.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    detoxify: Annotated[str, Option(help="A classifier to mix in.")] = "unitary/toxic-bert",
) -> None:
    """Fit how the teacher's heads, Detoxify's model and the shipped pipeline combine."""
    import srsly

    from ..training.data.sources import list_sources
    from ..training.teacher import fitting
    from ..training.teacher.opinions import Opinions, ask_classifier, ask_pipeline

    def ask(texts: list[str]) -> Opinions:
        return (
            ask_classifier("detoxify", detoxify, texts, output.parent / "opinions")
            | ask_pipeline("teacher", model, texts)
            | ask_pipeline(fitting.SHIPPED_VOICE, None, texts)
        )

    heads = srsly.read_yaml(table)
    dev, unseen = fitting.read_rows(heads, corpora, list_sources(sources), assets)
    report = fitting.fit_teacher(heads, dev, unseen, ask)
    write_json(output, report)
    print(*fitting.format_report(report), f"Wrote {output}", sep="\n")


COMMANDS: list[Callable] = [train, threshold, measure, distil, quantize, fit_languages, fit_teacher]
