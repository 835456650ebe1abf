"""The commands that run the papers' experiments, and ours."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..formats.inputs import reading_text
from ..formats.outputs import replacing_file, write_json
from .options import Config, Encoder, Generator, Profile, Report

PlanFile = Annotated[Path, Argument(help="A list of runs, with tagger.cfg beside it.")]
Corpora = Annotated[Path, Option(help="The folder with train, dev and test .spacy files.")]
ExperimentsOutput = Annotated[Path, Option(help="The folder for models.")]
Results = Annotated[Path, Option(help="The folder with a JSON file for each run.")]
_SPLITS = ("train", "dev", "test")


def check_reward(
    plan: PlanFile,
    corpus: Corpora = Path("corpus"),
    output: ExperimentsOutput = Path("training/experiments"),
    results: Results = Path("results"),
    encoder: Encoder = "",
    generator: Generator = "",
) -> None:
    """Train on the half of one batch of samples that each reward prefers, and on a random half."""
    from ..research.experiments.plan import Folders, read_plan
    from ..research.experiments.reward_check import check_rewards

    check = read_plan(plan, encoder=encoder, generator=generator).reward_check
    if not check:
        raise InputError(f"{plan} has no reward_check block.")
    check_rewards(check, Folders(plan.parent, corpus, output, results))


def try_loop(
    config: Config,
    teacher: Annotated[Path, Argument(help="A teacher's mix.json, or a pipeline's folder.")],
    corpus: Corpora = Path("corpus"),
    results: Results = Path("results"),
    output: ExperimentsOutput = Path("training/experiments"),
    table: Annotated[Path, Option(help="Which source's heads mean each label.")] = Path(
        "configs/mix.yml"
    ),
    profile: Profile = "judged",
    encoder: Annotated[
        str, Option(help="The students'.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    generator: Generator = "",
    posts: Annotated[int, Option(min=1, help="Real posts that every student learns.")] = 10_000,
    added: Annotated[int, Option(min=1, help="Further sentences, of each kind.")] = 6000,
    seeds: Annotated[int, Option(min=1)] = 3,
) -> None:
    """Distil briefly with more real sentences, with GPT-2's samples, and with rewarded samples."""
    from functools import partial

    from ..formats.corpus import read_corpus
    from ..research.experiments.records import read_record, record_once
    from ..research.experiments.trial import Trial, format_trial
    from ..training.distillation.course import Texts, read_posts
    from ..training.profiles import load_settings, model_overrides
    from ..training.teacher.mixing import read_dev, read_table
    from ..training.teacher.teaching import load_teacher

    sites, cache = corpus / "sites", output / "trial"
    judge, heads = load_teacher(teacher, cache), read_table(table)["toxic"]
    texts = Texts(read_posts(sites / "train"), off_limits=read_corpus(sites / "off-limits.spacy"))
    scored_on = (
        read_dev({"toxic": heads}, sites / "dev"),
        heads,
        read_corpus(corpus / "held-out.spacy"),
    )
    trial = Trial(judge, texts, *scored_on, posts, added, encoder, cache)
    changes = {f"paths.{name}": str(corpus / f"{name}.spacy") for name in ("train", "dev")}
    changes |= model_overrides(generator=generator)
    paths = [results / "trial" / f"seed{seed}.json" for seed in range(seeds)]
    for seed, path in enumerate(paths):
        own = {"system.seed": seed, "dual.judge.models": [str(teacher)]}
        settings = load_settings(config, profile, changes | own)
        identity = {"seed": seed, "profile": profile, "posts": posts, "most_added": added}
        identity["teacher"] = teacher.name
        record_once(path, identity, cache / path.stem, partial(trial.run, settings))
    print(*format_trial([read_record(path) for path in paths if path.exists()]), sep="\n")


def try_augment(
    tasks: Annotated[str, Option(help="With commas between.")] = "wnut-200,wnut-1000,semeval-300",
    corpus: Corpora = Path("corpus"),
    assets: Annotated[Path, Option(help="Where WNUT-17 is put.")] = Path("assets"),
    output: ExperimentsOutput = Path("training/experiments"),
    results: Results = Path("results"),
    generator: Generator = "distilbert/distilgpt2",
    steps: Annotated[int, Option(min=1, help="Of each `spacy train`.")] = 1600,
    seeds: Annotated[int, Option(min=1)] = 3,
) -> None:
    """Train spaCy's ner and spancat with `augment`'s documents, with swapped spans, and plainly."""
    from ..research.experiments import augmenting
    from ..research.experiments.records import read_record, record_once

    for name in tasks.split(","):
        task, size = augmenting.read_task(name, corpus, assets)
        paths = [results / "augment" / f"{name}-seed{seed}.json" for seed in range(seeds)]
        for seed, path in enumerate(paths):
            folder = output / f"augment-{path.stem}"
            comparison = augmenting.Comparison(task, size, seed, steps, generator, folder)
            record_once(path, {"seed": seed, "steps": steps}, folder, comparison.run)
        records = [read_record(path) for path in paths if path.exists()]
        print(name, *augmenting.format_comparison(records), sep="\n")


def experiment(
    plan: PlanFile,
    systems: Annotated[str, Option(help="Only these, with commas between.")] = "",
    sizes: Annotated[str, Option(help="Only these train sizes, such as 300,all.")] = "",
    corpus: Corpora = Path("corpus"),
    output: ExperimentsOutput = Path("training/experiments"),
    results: Results = Path("results"),
    encoder: Encoder = "",
    generator: Generator = "",
    vectors: Annotated[str, Option(help="A spaCy pipeline to take word vectors from.")] = "",
    tags: Annotated[str, Option(help="A spaCy pipeline to take parts of speech from.")] = "",
) -> None:
    """Train and score each run of a plan that has no result yet.

    A killed run resumes. Several processes can share the work.
    """
    from ..research.experiments.plan import Folders, list_runs, read_plan
    from ..research.experiments.runner import run_experiment

    folders = Folders(plan.parent, corpus, output, results)
    chosen = (names.replace(",", " ").split() for names in (systems, sizes))
    models = {"encoder": encoder, "generator": generator, "vectors": vectors, "tags": tags}
    runs = list_runs(read_plan(plan, **models), *chosen)
    # A slip in the last run's settings should not wait hours to be found.
    for run in runs:
        run.check(folders)
    for run in runs:
        run_experiment(run, folders)


def tabulate(
    results: Annotated[Path, Argument(help="The folder with a JSON file for each run.")],
    pages: Annotated[list[Path], Argument(help="Markdown with marked places for tables.")],
) -> None:
    """Rewrite the pages' tables from the results, and draw the plots beside those."""
    from ..research.reports.pages import draw_plots, fill_tables

    filled = {}
    for page in pages:
        with page.open("rb") as file, reading_text(file, str(page), "utf-8") as lines:
            filled[page] = fill_tables("".join(lines), results)
    draw_plots(results)
    for page, text in filled.items():
        with replacing_file(page) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
        print(f"Wrote {page}.")


def prepare_detector(
    config: Config,
    corpus: Annotated[Path, Argument(help="The folder with train, dev and test .spacy.")],
    output: Annotated[Path, Argument(help="The folder for the detector's three corpora.")],
    profile: Profile = "auto",
    generator: Generator = "",
    seed: Annotated[int, Option(help="The seed of fine-tuning and sampling.")] = 0,
) -> None:
    """Fine-tune a profile's generator, and mix its posts half and half with each split's."""
    from ..formats.corpus import read_corpus
    from ..research.detector.corpora import write_detector_corpora
    from ..training.profiles import load_settings, model_overrides

    paths = {name: corpus / f"{name}.spacy" for name in _SPLITS}
    if output.resolve() == corpus.resolve():
        raise InputError(f"{output} holds the input. Name another folder for the output.")
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()}
    overrides |= model_overrides(encoder="", generator=generator)
    settings = load_settings(config, profile, overrides)
    splits = {name: read_corpus(path) for name, path in paths.items()}
    for name, count in write_detector_corpora(splits, settings.generator, seed, output).items():
        print(f"Wrote {output / name}.spacy: {count:,} posts, half of them generated.")


def evaluate_detector(
    model: Annotated[str, Argument(help="A pipeline with generated_detector.")],
    corpus: Annotated[Path, Argument(help="A corpus from `gaosd prepare-detector`.")],
    output: Report,
) -> None:
    """Run `spacy evaluate` on the detector, into a folder that need not exist."""
    from spacy.cli.evaluate import evaluate

    write_json(output, evaluate(model, corpus, silent=False))


COMMANDS: list[Callable] = [
    experiment,
    check_reward,
    try_loop,
    try_augment,
    tabulate,
    prepare_detector,
    evaluate_detector,
]
