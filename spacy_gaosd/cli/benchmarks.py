"""The commands that measure the shipped pipelines. Their paths default to the project's."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..formats.outputs import write_json
from .options import (
    ASSETS,
    SOURCES,
    Assets,
    Detoxify,
    Model,
    Report,
    Sources,
)


def benchmark(
    model: Annotated[Path, Argument(help="A trained transformer pipeline.")],
    corpus: Annotated[Path, Argument(help="A folder with train, dev and test.spacy.")],
    output: Report,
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
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    kinds: Annotated[Path, Argument(help="Held-out comments that are labelled by kind.")] = Path(
        "corpus/sites/kinds-test.spacy"
    ),
    output: Report = Path("metrics/side-by-side.json"),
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
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    corpora: Annotated[Path, Argument(help="The folder that `gather-languages` wrote to.")] = Path(
        "corpus/languages"
    ),
    output: Report = Path("metrics/languages.json"),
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
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    output: Report = Path("metrics/server.json"),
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
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    kinds: Annotated[Path, Argument(help="Held-out posts with labels for the kinds.")] = Path(
        "corpus/sites/kinds-test.spacy"
    ),
    output: Report = Path("metrics/adapt.json"),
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
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    output: Report = Path("metrics/server-checks.json"),
    model: Model = None,
    languages: Annotated[
        Path | None, Option(help="The folder that `gaosd gather-languages` wrote to.")
    ] = None,
) -> None:
    """Measure routing, masks and evasion, and how often the scores agree with Perspective's."""
    from ..core.stats import figures_to_json
    from ..moderation.routing import Router
    from ..pipeline.loading import load_pipeline
    from ..pipeline.perspective_scale import read_scale
    from ..research.benchmark.defaults import measure_defaults, measure_routing
    from ..research.benchmark.panel import read_panel
    from ..training import perspective
    from ..training.data.sources import list_sources

    nlp, listed = load_pipeline(model), list_sources(sources)
    samples = [one for one in listed if one.path.parent.name == "perspective"]
    if not samples:
        raise InputError(f"{sources} lists no file in a folder called perspective.")
    _, to_check = perspective.score_sample(nlp, assets / samples[0].path)
    router = Router.load(nlp, None, any_language=False)
    report = measure_defaults(router, read_panel(listed, assets), listed, assets)
    report |= measure_routing(router, languages) if languages else {}
    agreement = perspective.measure_agreement(read_scale(nlp), to_check)
    write_json(output, figures_to_json(report | {"perspective": agreement}))
    for name, rates in report.items():
        print(f"{name}: {rates['all']}")
    for least, rates in agreement["toxic"].items():
        print(f"Agrees with Perspective at {least}: {rates['agree']}")
    print(f"Wrote {output}")


def benchmark_corpus(
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    output: Report = Path("metrics/corpus.json"),
    rows: Annotated[int, Option(min=0, help="Of the files to scan. 0 times nothing.")] = 100_000,
    python: Annotated[str, Option(help="The Python to scan with. [default: this one]")] = "",
) -> None:
    """Measure the rule for long documents, and a scan's speed and memory on large files."""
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


COMMANDS: list[Callable] = [
    benchmark,
    compare,
    measure_languages,
    benchmark_server,
    benchmark_adapt,
    benchmark_corpus,
    check_server,
]
