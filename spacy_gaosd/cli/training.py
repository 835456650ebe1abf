"""The commands for training a pipeline."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..core.errors import InputError
from ..core.messages import escape_controls
from ..formats.outputs import (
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

    from ..formats.corpus import list_span_labels
    from ..formats.span_groups import LABEL
    from ..models.devices import default_device, has_bfloat16
    from ..training.data.sources import list_sources
    from ..training.gaosd.loop import DualRun
    from ..training.profiles import choose_profile, load_settings, model_overrides
    from ..training.provenance import record_origin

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
    run = DualRun(settings, output, generated)
    if (labels := list_span_labels(settings.paths.train, run.spans_key)) != [LABEL]:
        print(
            f"{settings.paths.train} has the span labels {escape_controls(', '.join(labels))}. "
            f"All are learnt as {LABEL}. To keep them apart, see `gaosd augment`."
        )
    best = run.train().best
    if assets:
        present = [source for source in table if (assets / source.path).exists()]
        record_origin(output / "model-trained", settings, present)
    print(f"Wrote {output / 'model-trained'}: epoch {best.epoch}, dev F1 {100 * best.dev_f1:.2f}.")


def augment(
    corpus: Annotated[Path, Argument(help="A .spacy corpus with labelled spans.")],
    output: Annotated[Path, Argument(help="The .spacy file for the new documents.")],
    spans_key: Annotated[str, Option(help="The group in doc.spans.")] = "sc",
    ents: Annotated[bool, Option("--ents", help="Use doc.ents instead.")] = False,
    count: Annotated[int | None, Option(help="How many to write. [default: 3000 or more]")] = None,
    seed: int = 0,
    generator: Annotated[str, Option(help="A GPT-2's name or folder.")] = "distilbert/distilgpt2",
) -> None:
    """Fine-tune GPT-2 on your spans, and write more labelled documents for spancat or ner."""
    from ..training.augmenting import augmentation

    print(
        augmentation.augment(
            corpus,
            output,
            spans_key=spans_key,
            ents=ents,
            count=count,
            seed=seed,
            generator=generator,
        )
    )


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
    With --comments, also keep spans off clean comments, and set the flag. A smooth_max pipeline's
    score is calibrated on them, and flags from 0.5. Any other gets a flag threshold by --max-fpr.
    """
    from ..formats.corpus import read_corpus
    from ..pipeline import thresholds
    from ..pipeline.loading import find_tagger, load_pipeline
    from ..training.calibrating import calibrate_score

    nlp = load_pipeline(model)
    tagger = find_tagger(nlp)
    posts = read_corpus(corpus, tagger.key)
    labelled = read_corpus(comments, tagger.key) if comments else []
    clean, _ = thresholds.split_by_label(labelled)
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
            if tagger.model.settings.has_smooth_max:
                calibrate_score(nlp, labelled)
            else:
                thresholds.choose_flag(nlp, clean, max_fpr)
            # Focus leaves a comment's highest score as it is, so it can be chosen after.
            marked, flagged = thresholds.count_marked(nlp, clean)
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
        print(f"Flag threshold {flag:.4f}: {flagged:.1%} of them are above it.")


def measure(
    model: Annotated[Path, Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, Argument(help="The folder that `gaosd prepare` wrote to.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
) -> None:
    """Measure a pipeline on clean comments, identity terms, disguised words and span types."""
    from ..core.stats import figures_to_json
    from ..pipeline.loading import find_tagger, load_pipeline
    from ..training.evaluation import measure

    nlp = load_pipeline(model)
    find_tagger(nlp).model.use_gpu()
    figures = measure(nlp, corpus)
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
    teacher: Annotated[Path, Argument(help="A transformer pipeline, or a teacher's mix.json.")],
    corpora: Annotated[Path, Argument(help="A folder of .spacy or .jsonl files, for their texts.")],
    output: Annotated[Path, Argument(help="Where to save the small pipeline.")],
    encoder: Annotated[str, Option(help="A transformer, in place of the n-gram encoder.")] = "",
    generated: Annotated[str, Option(help="A folder of generated posts.")] = "",
    written: Annotated[Path | None, Option(help="A corpus that keeps its own labels.")] = None,
    foreign: Annotated[Path | None, Option(help="A labelled corpus in other languages.")] = None,
    most_posts: Annotated[int, Option(min=0, help="Take so many of the folder's. 0 is all.")] = 0,
    off_limits: Annotated[Path | None, Option(help="A corpus of texts never to learn.")] = None,
    sources: Annotated[Path | None, Option(help="The table of sources, to credit them.")] = None,
    swapped: Annotated[int, Option(min=0, help="Excerpts with words swapped.")] = 200_000,
    epochs: Annotated[int, Option(min=1, help="Passes over the sentences.")] = 5,
    seed: int = 0,
    cache: Annotated[Path, Option(help="For labels and checkpoints.")] = Path("training/labels"),
) -> None:
    """Train a small pipeline to copy a teacher's scores, or resume doing so."""
    from ..core.stats import evenly_spaced
    from ..formats.corpus import read_corpus
    from ..pipeline.loading import find_tagger
    from ..training.data.sources import list_sources
    from ..training.distillation.course import Texts, prepare_lessons, read_posts
    from ..training.distillation.student import (
        Recipe,
        for_any_language,
        make_student,
        train_student,
    )
    from ..training.provenance import describe_origin
    from ..training.teacher.teaching import load_teacher

    require_replaceable_by_pipeline(output, inputs=[teacher, corpora])
    real = read_posts(corpora)
    texts = Texts(
        evenly_spaced(real, most_posts or len(real)),
        # A run without samples leaves the folder empty.
        read_posts(Path(generated), may_be_empty=True) if generated else [],
        *(read_corpus(path) if path else [] for path in (written, off_limits, foreign)),
    )
    source, recipe = load_teacher(teacher, cache), Recipe(encoder, epochs, seed)
    pattern = source.pattern
    if texts.foreign:
        pattern = for_any_language(pattern, [*texts.real, *texts.foreign])
    student = make_student(pattern, recipe)
    model = find_tagger(student).trainable_model()
    lessons = prepare_lessons(source, model, texts, swapped)
    loss = train_student(model, lessons, recipe, cache)
    student.meta["distilled_on"] = counts = {name: len(own) for name, own in lessons.items()}
    if sources:
        paths = [*sorted(corpora.rglob("*.spacy")), *filter(None, [written, foreign])]
        models = filter(None, [encoder, *source.models])
        student.meta |= describe_origin(models, paths, list_sources(sources))
    save_pipeline(student, output)
    print(f"Trained on {sum(counts.values()):,} sentences, to a loss of {loss:.4f}.")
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
    vote: Annotated[bool, Option(help="Without it, only list the languages.")] = True,
) -> None:
    """Fit a pipeline's n-gram vote and calibration, and list the languages that pass on dev."""
    from ..pipeline.loading import load_pipeline
    from ..training.languages import fitting

    require_replaceable_by_pipeline(output, inputs=[model, corpora])
    nlp = load_pipeline(model)
    fitted = fitting.fit_languages(nlp, corpora, with_vote=vote)
    for language, (auc, is_listed, is_calibrated) in fitted.items():
        notes = ["listed" if is_listed else "not listed", *is_calibrated * ["calibrated"]]
        print(f"{language}: dev AUC {100 * auc:.1f}, {', '.join(notes)}.")
    save_pipeline(nlp, output)
    print(f"Wrote {output}.")


def fit_teacher(
    model: Annotated[Path, Argument(help="A pipeline that was trained on the data `heads`.")],
    table: Annotated[Path, Argument(help="Which source's heads mean each label.")],
    sources: Annotated[Path, Argument(help="The table of sources.")],
    assets: Annotated[Path, Argument(help="The folder with their files.")],
    corpora: Annotated[Path, Argument(help="The folder that `gaosd gather` wrote to.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    earlier: Annotated[str, Option(help="A pipeline to mix in, and to beat.")] = "accurate",
    detoxify: Annotated[str, Option(help="A classifier to mix in.")] = "unitary/toxic-bert",
) -> None:
    """Fit how the teacher's heads, Detoxify's model and an earlier pipeline combine."""
    from ..training.data.sources import list_sources
    from ..training.teacher import fitting
    from ..training.teacher.council import ANSWERS, Council, Members
    from ..training.teacher.mixing import read_dev, read_table

    heads, members = read_table(table), Members(str(model), earlier, detoxify)
    dev, unseen = (
        read_dev(heads, corpora / "dev"),
        fitting.read_unseen(list_sources(sources), assets),
    )
    council = Council(members, output.parent / ANSWERS)
    report = fitting.fit_teacher(heads, dev, unseen, council.ask_about_texts)
    report["members"] = members._asdict()
    write_json(output, report)
    print(*fitting.format_report(report), f"Wrote {output}", sep="\n")


COMMANDS: list[Callable] = [
    augment,
    train,
    threshold,
    measure,
    distil,
    quantize,
    fit_languages,
    fit_teacher,
]
