"""The commands for training a pipeline."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..core.errors import InputError
from ..core.messages import escape_controls
from ..formats.outputs import (
    replacing_pipeline,
    write_json,
)
from .options import Config, Encoder, Generator, Profile, Report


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
    from weasel.util import parse_config_overrides

    from ..formats.corpus import list_span_labels
    from ..formats.span_groups import LABEL
    from ..models.devices import default_device, has_bfloat16
    from ..training.data.sources import list_sources
    from ..training.profiles import choose_profile, load_settings, model_overrides
    from ..training.provenance import record_origin
    from ..training.run import TrainingRun

    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise InputError(f"There is no option {argument}. See `gaosd train --help`.")
    overrides = parse_config_overrides(context.args, env_var="SPACY_CONFIG_OVERRIDES")
    overrides |= model_overrides(encoder=encoder, generator=generator, reward=reward)

    device = default_device()
    profile, reason = choose_profile(profile, data)
    precision = "which has bfloat16" if has_bfloat16(device.type) else "in float32"
    print(f"Profile {profile}, {reason}. Training on {device.type.upper()}, {precision}.")
    settings = load_settings(config, profile, overrides, data)
    table = list_sources(config.parent / "sources.yml") if assets else []
    run = TrainingRun(settings, output, generated)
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
    ] = 0.05,
    max_fpr: Annotated[
        float, Option(min=0, max=1, help="The share of those that may be flagged.")
    ] = 0.01,
    scores: Annotated[Path | None, Option(help="A JSON file for each threshold's F1.")] = None,
    perspective: Annotated[
        Path | None, Option(help="Perspective's scored sample, to fit the server's scale on.")
    ] = None,
    kinds: Annotated[
        list[Path] | None, Option(help="A labelled corpus to refit the kinds on. Can be repeated.")
    ] = None,
    table: Annotated[Path, Option(help="Which of those labels mean each kind.")] = Path(
        "configs/mix.yml"
    ),
) -> None:
    """Save a copy of a pipeline with the threshold that gives the best character F1.

    Its focus is chosen too, unless that is 0.
    With --comments, also keep spans off clean comments, and set the flag. A smooth_max pipeline's
    score is calibrated on them, and flags from 0.5. Any other gets a flag threshold by --max-fpr.
    """
    from ..formats.corpus import read_corpus
    from ..pipeline import thresholds
    from ..pipeline.loading import find_tagger, load_pipeline
    from ..pipeline.perspective_scale import SCALE_KEY
    from ..training.calibrating import calibrate_score
    from ..training.perspective import fit_scale, score_sample
    from ..training.refitting_kinds import refit_kinds
    from ..training.teacher.mixing import read_table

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
        if kinds:
            by_kind = [post for path in kinds for post in read_corpus(path, tagger.key)]
            refit_kinds(nlp, read_table(table), by_kind)
        if perspective:
            nlp.meta[SCALE_KEY] = fit_scale(score_sample(nlp, perspective)[0])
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
    model: Annotated[str, Argument(help="A pipeline's folder, or a shipped one's name.")],
    corpus: Annotated[Path, Argument(help="The folder that `gaosd prepare` wrote to.")],
    output: Report,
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
