"""The commands for checking the papers."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..core.errors import InputError
from ..formats.inputs import reading_text
from ..formats.outputs import replacing_file, write_json
from .options import Config, Encoder, Generator, Model, Profile

PlanFile = Annotated[Path, Argument(help="A list of runs, with tagger.cfg beside it.")]
Corpora = Annotated[Path, Option(help="The folder with train, dev and test .spacy files.")]
ExperimentsOutput = Annotated[Path, Option(help="The folder for models.")]
Results = Annotated[Path, Option(help="The folder with a JSON file for each run.")]
_SPLITS = ("train", "dev", "test")
Corpus = Annotated[Path, Argument(help="A .spacy file with gold spans.")]
Output = Annotated[Path, Argument(help="The folder to write to.")]
Sources = Annotated[Path, Argument(help="The table of sources, which names the panel.")]
Assets = Annotated[Path, Argument(help="The folder with their files.")]
Detoxify = Annotated[str, Option(help="Detoxify's model.")]
analyse = typer.Typer(help="Study a pipeline or a corpus.", no_args_is_help=True)


def benchmark(
    model: Annotated[Path, Argument(help="A trained transformer pipeline.")],
    corpus: Annotated[Path, Argument(help="A folder with train, dev and test.spacy.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    config: Annotated[Path | None, Option(help="Also time training with this.")] = None,
    profile: Annotated[str, Option(help="The profile to train with.")] = "auto",
    limit: Annotated[int, Option(min=0, help="Tag only the first posts; 0 is all.")] = 0,
) -> None:
    """Time our pipelines beside stock spancat and Hugging Face's, on the same encoder."""
    from ..research.benchmark.runner import compare, format_report

    report = compare(model, corpus, config=config, profile=profile, limit=limit)
    write_json(output, report)
    print(*format_report(report), f"Wrote {output}", sep="\n")


def compare(
    sources: Sources,
    assets: Assets,
    kinds: Annotated[Path, Argument(help="Held-out comments that are labelled by kind.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    scorer: Annotated[
        list[str] | None,
        Option(help="A pipeline, detoxify or alt-profanity-check. Can be repeated. [default: all]"),
    ] = None,
    detoxify: Detoxify = "unitary/toxic-bert",
    plot: Annotated[Path | None, Option(help="A PNG file for the reliability plot.")] = None,
) -> None:
    """Score and time the shipped pipelines beside Detoxify's model and alt-profanity-check."""
    from ..core.stats import figures_to_json
    from ..formats.corpus import read_corpus
    from ..pipeline.loading import SHIPPED
    from ..research.benchmark import flags, scorers, side_by_side
    from ..research.benchmark.panel import read_panel
    from ..training.data.sources import list_sources

    panel, posts = read_panel(list_sources(sources), assets), read_corpus(kinds)
    names = scorer or [*SHIPPED, scorers.DETOXIFY, scorers.PROFANITY_CHECK]
    loaded = {name: scorers.load_scorer(name, detoxify) for name in names}
    report = side_by_side.compare(loaded, panel, posts)
    write_json(output, figures_to_json(report))
    if plot:
        flags.draw_reliability(plot, {name: own["reliability"] for name, own in report.items()})
    print(*side_by_side.format_comparison(report), f"Wrote {output}", sep="\n")


def measure_languages(
    sources: Sources,
    assets: Assets,
    corpora: Annotated[Path, Argument(help="The folder that `gather-languages` wrote to.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    model: Annotated[str, Option(help="The pipeline to measure.")] = "multilingual",
    only: Annotated[str, Option(help="Corpora, with commas between. [default: all]")] = "",
) -> None:
    """Score a pipeline on each other language's test rows, beside word lists, and time it."""
    from ..core.stats import figures_to_json
    from ..pipeline.loading import load_pipeline
    from ..research.benchmark import multilingual
    from ..training.data.sources import list_sources

    chosen = [*filter(None, only.split(","))]
    nlp, listed = load_pipeline(model), list_sources(sources)
    report = multilingual.measure_each_language(nlp, corpora, listed, assets, chosen)
    if not chosen:
        report["speed"] = multilingual.measure_speed(nlp, listed, assets)
    write_json(output, figures_to_json(report))
    print(*multilingual.format_languages(report), f"Wrote {output}", sep="\n")


def benchmark_server(
    sources: Sources,
    assets: Assets,
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    model: Annotated[str, Option(help="The pipeline to serve.")] = "accurate",
    python: Annotated[
        str, Option(help="The Python to serve with, such as a light install's. [default: this]")
    ] = "",
    detoxify: Detoxify = "unitary/toxic-bert",
    seconds: Annotated[int, Option(min=1, max=120, help="The length of each run.")] = 15,
    requests: Annotated[int, Option(min=0, help="How many to watch memory over.")] = 100_000,
) -> None:
    """Put the server under load on loopback, beside scan and a plain wrapper of Detoxify."""
    from ..research.benchmark.panel import read_panel
    from ..research.benchmark.serving import Plan, measure_serving
    from ..training.data.sources import list_sources

    news = read_panel([one for one in list_sources(sources) if one.panel == "News"], assets)
    plan = Plan(python or sys.executable, model, detoxify, seconds, requests)
    write_json(output, report := measure_serving(plan, news["News"].texts))
    print(json.dumps(report, indent=2), f"Wrote {output}", sep="\n")


def benchmark_adapt(
    sources: Sources,
    assets: Assets,
    kinds: Annotated[Path, Argument(help="Held-out posts with labels for the kinds.")],
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    model: Annotated[str, Option(help="The pipeline to adapt.")] = "accurate",
    size: Annotated[list[int], Option(min=20, help="A number of decisions.")] = [100, 300, 1000],  # noqa: B006
    seeds: Annotated[int, Option(min=1)] = 3,
) -> None:
    """Simulate moderators' decisions on three sites, and measure what adapt learns from them."""
    from ..formats.corpus import read_corpus
    from ..pipeline.loading import load_pipeline
    from ..research.benchmark import adapting
    from ..research.benchmark.panel import read_panel
    from ..training.data.sources import list_sources, read_groups_of_rows

    by_panel, posts = {one.panel: one for one in list_sources(sources)}, read_corpus(kinds)
    attacks, threats = (adapting.site_that_removes(v, posts) for v in ("identity_attack", "threat"))
    nlp = load_pipeline(model)
    panel = read_panel([by_panel["News"], by_panel["Wikipedia"]], assets)
    news, chat, own_rules, severe, wikipedia = (
        adapting.Yardstick(nlp, comments)
        for comments in (
            adapting.labelled_site(panel["News"]),
            adapting.chat_site(read_groups_of_rows(by_panel["Chat"], assets)),
            attacks,
            [*dict.fromkeys(one for one in [*attacks, *threats] if one.is_removed)],
            [one for one in adapting.labelled_site(panel["Wikipedia"]) if one.is_removed],
        )
    )
    abuse = {"severe": severe, "wikipedia": wikipedia}
    report = {
        "news": adapting.simulate(nlp, news, sorted(size), seeds, abuse),
        "chat": adapting.simulate(nlp, chat, sorted(size), seeds, abuse, news),
        "own_rules": adapting.simulate(nlp, own_rules, [100, 500], seeds, abuse),
    }
    for name, runs in report.items():
        print(*adapting.format_runs(name, runs), sep="\n")
    rounds = [*adapting.compare_rounds(nlp, chat, seeds)]
    gaps = (100 * (one["rounds"]["auc"] - one["at_once"]["auc"]) for one in rounds)
    print("AUC on chat after eight rounds, less that after one:", *(f"{v:.2f}" for v in gaps))
    write_json(output, report | {"rounds": rounds})
    print(f"Wrote {output}")


def check_server(
    sources: Sources,
    assets: Assets,
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    model: Model = None,
    scale: Annotated[Path | None, Option(help="First fit the scale, and write it here.")] = None,
    languages: Annotated[
        Path | None, Option(help="The folder that `gaosd gather-languages` wrote to.")
    ] = None,
) -> None:
    """Measure routing, masks and evasion, and how often the scores agree with Perspective's."""
    from ..core.stats import figures_to_json
    from ..moderation.routing import Router
    from ..pipeline.loading import load_pipeline
    from ..research.benchmark import perspective
    from ..research.benchmark.defaults import measure_defaults, measure_routing
    from ..research.benchmark.panel import read_panel
    from ..training.data.sources import list_sources

    nlp, listed = load_pipeline(model), list_sources(sources)
    samples = [one for one in listed if one.path.parent.name == "perspective"]
    if not samples:
        raise InputError(f"{sources} lists no file in a folder called perspective.")
    to_fit, to_check = perspective.score_sample(nlp, samples[0], assets)
    if scale:
        write_json(scale, perspective.fit_scale(to_fit))
    router = Router.load(nlp, None, any_language=False)
    report = measure_defaults(router, read_panel(listed, assets), listed, assets)
    report |= measure_routing(router, languages) if languages else {}
    agreement = perspective.measure_agreement(to_check)
    write_json(output, figures_to_json(report | {"perspective": agreement}))
    for name, rates in report.items():
        print(f"{name}: {rates['all']}")
    for least, rates in agreement["toxic"].items():
        print(f"Agrees with Perspective at {least}: {rates['agree']}")
    print(f"Wrote {output}")


def benchmark_corpus(
    sources: Sources,
    assets: Assets,
    output: Annotated[Path, Argument(help="The JSON file to write.")],
    rows: Annotated[int, Option(min=0, help="Of the files to scan. 0 times nothing.")] = 100_000,
    python: Annotated[str, Option(help="The Python to scan with. [default: this one]")] = "",
) -> None:
    """Measure the rule for long documents, and a scan's speed and memory on large files."""
    import sys

    from ..core.stats import figures_to_json
    from ..moderation.routing import Router
    from ..research.benchmark import corpora
    from ..research.benchmark.panel import read_panel
    from ..training.data.sources import list_sources

    panel = read_panel(list_sources(sources), assets)
    routers = {name: Router.load(name, None, any_language=False) for name in ("accurate", "fast")}
    report: dict = {name: corpora.measure_rule(one, panel) for name, one in routers.items()}
    if rows:
        texts, python = panel[corpora.NEWS].texts, python or sys.executable
        report["characters_a_second"] = corpora.measure_characters(routers["fast"], texts)
        report["rows_a_second"] = corpora.measure_workers(texts, rows, python)
        report["peak_mb"] = corpora.measure_memory(texts, rows, python)
    write_json(output, figures_to_json(report))
    print(f"Wrote {output}")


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
    teacher: Annotated[Path, Argument(help="The teacher's mix.json.")],
    corpus: Corpora = Path("corpus"),
    results: Results = Path("results"),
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

    import srsly

    from ..formats.corpus import read_corpus
    from ..research.experiments.records import read_record, record_once
    from ..research.experiments.trial import Trial, format_trial
    from ..training.distillation.course import Texts, read_posts
    from ..training.profiles import load_settings, model_overrides
    from ..training.teacher.mixing import read_dev
    from ..training.teacher.teaching import MixedTeacher

    judge, sites, cache = MixedTeacher(teacher), corpus / "sites", teacher.parent / "trial"
    heads = srsly.read_json(teacher)["heads"]["toxic"]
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
    output: Annotated[Path, Argument(help="The JSON file to write.")],
) -> None:
    """Run `spacy evaluate` on the detector, into a folder that need not exist."""
    from spacy.cli.evaluate import evaluate

    write_json(output, evaluate(model, corpus, silent=False))


@analyse.command()
def decoding(corpus: Corpus, output: Output, model: Model = None) -> None:
    """Score each rule for pooling a word's pieces, at each threshold."""
    from ..formats.corpus import read_marked
    from ..pipeline.loading import find_tagger, load_pipeline
    from ..pipeline.thresholds import best_threshold
    from ..research.analysis.aggregation import save_rules, score_rules

    tagger = find_tagger(load_pipeline(model))
    curves = score_rules(tagger, read_marked(corpus, tagger.key))
    save_rules(curves, output)
    for rule, curve in curves.items():
        best = best_threshold(curve)
        print(f"{rule:12} F1 {100 * curve[0.5]:.1f} at 0.5, and {100 * curve[best]:.1f} at {best}")
    print(f"Wrote decoding.csv and decoding.png in {output}.")


@analyse.command()
def vocabulary(corpus: Corpus, output: Output) -> None:
    """Count the different toxic words as the corpus grows."""
    from ..formats.corpus import read_marked
    from ..research.analysis.vocabulary import count_toxic_words, save_vocabulary

    posts = read_marked(corpus)
    save_vocabulary(counts := count_toxic_words(posts), output)
    print(f"{len(posts):,} posts have {counts[len(posts)]:,.0f} different toxic words.")
    print(f"Wrote vocabulary.csv and vocabulary.png in {output}.")


@analyse.command()
def errors(corpus: Corpus, output: Output, model: Model = None) -> None:
    """List the false and missed words, and show gold against predicted spans."""
    from ..formats.corpus import read_marked
    from ..pipeline.loading import load_pipeline
    from ..research.analysis.error_analysis import compare, save_mistakes

    posts = read_marked(corpus)
    for kind, words in save_mistakes(compare(load_pipeline(model), posts), output).items():
        print(f"{kind.capitalize()}: {words.total():,} words, {len(words):,} different.")
    print(f"Wrote errors.csv and errors.html in {output}.")


COMMANDS: list[Callable] = [
    benchmark,
    compare,
    measure_languages,
    benchmark_server,
    benchmark_adapt,
    benchmark_corpus,
    check_server,
    check_reward,
    try_loop,
    try_augment,
    experiment,
    tabulate,
    prepare_detector,
    evaluate_detector,
]
