"""The commands for training a pipeline."""

import os
import random
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..core.errors import InputError, counted
from ..formats.files import (
    replacing_file,
    replacing_pipeline,
    require_replaceable_by_pipeline,
    save_pipeline,
    write_json,
)
from .options import Config, Encoder, Generator, Profile


def assets(
    check: Annotated[bool, Option("--check", help="Only verify the files.")] = False,
    extra: Annotated[bool, Option("--extra", help="Take the extra assets alone.")] = False,
) -> None:
    """Get and verify the assets of ./project.yml, from their addresses or from $GAOSD_DATA."""
    from ..training.data.assets import DATA_VARIABLE, fetch, is_intact, list_assets, require_intact

    folder = os.environ.get(DATA_VARIABLE)
    listed, missing = list_assets(Path(), extra=extra), 0
    for asset in listed:
        if asset.is_optional and check and not asset.path.exists():
            missing += 1
        elif check:
            require_intact(asset)
        elif not is_intact(asset):
            try:
                fetch(asset, Path(folder).expanduser() if folder else None)
                print(f"Got {asset.path}")
            except InputError as error:
                if not asset.is_optional or asset.path.exists():
                    raise
                print(f"{str(error).splitlines()[0]} It is optional, so the workflow goes on.")
                missing += 1
    print(f"All {len(listed) - missing} assets have the right checksum.")
    if missing:
        print(f"Missing: {counted(missing, 'optional sources')}.")


def hold_out(
    train: Annotated[Path, Argument(help="SemEval's train corpus.")],
    dev: Annotated[Path, Argument(help="SemEval's dev corpus.")],
    raters: Annotated[Path, Argument(help="The folder with the per-rater files.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    share: Annotated[float, Option(min=0, max=1, help="How many of train's to take.")] = 0.2,
    seed: Annotated[int, Option(help="The seed of the draw.")] = 0,
) -> None:
    """Set aside posts that are labelled like the test set, to choose the threshold on."""
    from ..formats.corpus import read_corpus, write_corpus
    from ..training.data.raters import choose_held_out, read_rated

    if output.resolve() in (train.resolve(), dev.resolve()):
        raise InputError(f"{output} is an input. Name another file for the output.")
    posts = choose_held_out(
        read_corpus(train), read_corpus(dev), read_rated(raters), share=share, seed=seed
    )
    if not posts:
        raise InputError(f"No post of {train} or {dev} was marked by three raters in {raters}.")
    write_corpus(output, posts)
    print(f"Wrote {output}: {len(posts):,} posts, drawn with seed {seed}.")


def prepare(
    assets: Annotated[Path, Argument(help="The folder with the project's assets.")],
    corpus: Annotated[Path, Argument(help="The folder with held-out.spacy.")],
    comments: Annotated[str, Option(help="A Jigsaw or Civil Comments CSV to add.")] = "",
    max_comments: Annotated[int, Option(min=1, help="The most to take of it.")] = 100_000,
    limit: Annotated[int, Option(min=0, help="The most posts in a corpus; 0 is all.")] = 0,
) -> None:
    """Make the corpora of real traffic: extra training data, and comments to measure on."""
    from ..formats.corpus import read_corpus, write_corpus
    from ..formats.semeval import read_semeval
    from ..training.data.preparation import Official, prepare_corpora

    # From the assets, as a corpus that was converted with --limit would let the rest leak.
    train, dev, test = (
        list(read_semeval(assets / f"tsd_{name}.csv")) for name in ("train", "trial", "test")
    )
    official = Official(train, dev, test, read_corpus(corpus / "held-out.spacy"))
    own = Path(comments).expanduser() if comments else None
    corpora, leaks = prepare_corpora(official, assets, own=own, max_own=max_comments)
    for name, posts in corpora.items():
        posts = _at_most(limit, posts)
        write_corpus(corpus / f"{name}.spacy", posts)
        print(f"Wrote {corpus / name}.spacy: {len(posts):,} posts.")
    print(f"Dropped {leaks:,} texts that would have been both trained and measured on.")


def gather(
    sources: Annotated[Path, Argument(help="The table of sources.")],
    assets: Annotated[Path, Argument(help="The folder with their files.")],
    corpus: Annotated[Path, Argument(help="The folder that `gaosd prepare` wrote to.")],
    output: Annotated[Path, Argument(help="The folder to write to.")],
    limit: Annotated[int, Option(min=0, help="The most posts in a corpus; 0 is all.")] = 0,
) -> None:
    """Make a corpus for each site's labelled comments, and those to measure the kinds on."""
    import srsly

    from ..formats.corpus import write_corpus
    from ..training.data.gathering import gather
    from ..training.data.sources import ENGLISH, list_sources

    listed = [source for source in list_sources(sources) if source.language == ENGLISH]
    _name_missing([assets / source.path for source in listed])
    corpora, texts, leaks = gather(listed, assets, corpus)
    for name, posts in corpora.items():
        posts = posts if name in ("ratings", "off-limits") else _at_most(limit, posts)
        write_corpus(output / f"{name}.spacy", posts)
        print(f"Wrote {output / name}.spacy: {len(posts):,} posts.")
    with replacing_file(output / "texts" / "all.jsonl") as draft:
        srsly.write_jsonl(draft, ({"text": text} for text in _at_most(limit, texts)))
    print(f"Dropped {leaks:,} texts that would have been both trained and measured on.")


def gather_languages(
    sources: Annotated[Path, Argument(help="The table of sources.")],
    assets: Annotated[Path, Argument(help="The folder with their files.")],
    output: Annotated[Path, Argument(help="The folder to write to.")],
    english: Annotated[
        Path | None, Option(help="A data config, whose English posts the shipped pipeline labels.")
    ] = None,
    without: Annotated[str, Option(help="Corpora to hold out, with commas between.")] = "",
) -> None:
    """Make one balanced corpus of the other languages, and each source's three splits."""
    from ..formats.corpus import write_corpus
    from ..pipeline.loading import load
    from ..training.data.sources import ENGLISH, list_sources
    from ..training.languages import gathering
    from ..training.languages.english import read_english, teach_english

    listed = [source for source in list_sources(sources) if source.language != ENGLISH]
    _name_missing([assets / source.path for source in listed])
    present = [source for source in listed if (assets / source.path).exists()]
    corpora = gathering.gather_languages(present, assets, [*filter(None, without.split(","))])
    if english:
        sites = read_english(english)
        corpora["english"] = [*teach_english(sites, load())]
        corpora[f"train/{ENGLISH}/sites"] = [post for site in sites for post in site.posts]
    for earlier in output.glob("train/*/*.spacy"):
        # The vote would learn from a corpus that has since been held out, or left the table.
        earlier.unlink()
    for name, posts in corpora.items():
        write_corpus(output / f"{name}.spacy", posts)
        print(f"Wrote {output / name}.spacy: {len(posts):,} posts.")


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


def _name_missing(paths: list[Path]) -> None:
    for path in paths:
        if not path.exists():
            print(f"Going on without {path}, which is missing.")


def _at_most(limit: int, items: list) -> list:
    return random.Random(0).sample(items, limit) if 0 < limit < len(items) else items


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
) -> None:
    """Train the tagger and the generator together, or resume doing so.

    Further options override the config, as in `spacy train`: --paths.train, --dual.epochs 5.
    """
    from spacy.cli._util import parse_config_overrides

    from ..models.devices import default_device, has_bfloat16
    from ..training.gaosd.loop import DualRun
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
    best = DualRun(settings, output, generated).train().best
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


COMMANDS: list[Callable] = [
    assets,
    hold_out,
    prepare,
    gather,
    gather_languages,
    train,
    threshold,
    measure,
    distil,
    quantize,
    fit_languages,
]
