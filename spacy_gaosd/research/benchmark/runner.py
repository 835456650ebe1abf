"""Running the trials one after another, and laying out their figures."""

import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from ...core.progress import progress_bar

_WARM_UP_POSTS = 300
_MORE_ROWS = (10, 100)


def compare(
    model: Path, corpus: Path, *, config: Path | None, profile: str, limit: int
) -> dict[str, Any]:
    """Time our pipelines and their rivals, with each measurement in a new process."""
    with tempfile.TemporaryDirectory() as name, progress_bar("Timing", None, "trials") as bar:

        def trial(function: str, *arguments: object, **options: object) -> Any:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                result = pool.submit(_call, function, *arguments, **options).result()
            bar.update()
            return result

        folder = Path(name)
        texts = trial("setup.read_posts", corpus / "test.spacy", limit)
        warm_up = trial("setup.read_posts", corpus / "dev.spacy", _WARM_UP_POSTS)
        systems = trial("setup.set_up_systems", model, texts, folder)
        machine = trial("compute.describe_machine")

        results, rates = {}, machine["gflops"]
        for system in systems:
            own = results[system.name] = trial("trials.time_tagging", system, texts, warm_up)
            own["times_stock"] = (
                own["posts_per_second"] / results[systems[0].name]["posts_per_second"]
            )
            # On a shared machine, one reading can be half of the true rate.
            for kind, rate in trial("compute.describe_machine")["gflops"].items():
                rates[kind] = max(rates[kind], rate)
            if system.kind == "ours":
                own["long_posts"] = trial("trials.time_long_posts", system, texts)
                rounds = [1, *(_MORE_ROWS if system is systems[-1] else [])]
                own["scan"] = {
                    rows: trial("trials.time_scan", system, texts, warm_up, rows, folder)
                    for rows in (count * len(texts) for count in rounds)
                }
        training = config and trial("compute.time_training", config, profile, corpus, folder)
    for own in results.values():
        # torch has no public int8 kernel, so int8 is set against float32.
        rate = rates.get(f"{own['device']} {own['precision']}", rates["cpu float32"])
        own["matmul_share"] = own["gflops"] / rate
    return {"posts": len(texts), "machine": machine, "systems": results, "training": training}


def format_report(report: dict[str, Any]) -> Iterator[str]:
    machine, systems = report["machine"], report["systems"]
    rates = ", ".join(f"{name} {rate:,.0f}" for name, rate in machine["gflops"].items())
    yield f"{report['posts']:,} posts, {machine['threads']} threads. GFLOP/s: {rates}."
    yield f"{'':22}  Posts/s  x stock  Latency ms  Peak MB  Load s  Matmul share"
    for name, own in systems.items():
        yield (
            f"{name:22} {own['posts_per_second']:8,.0f} {own['times_stock']:8.1f} "
            f"{own['latency_ms']:11.1f} {own['peak_mb']:8,.0f} {own['load_seconds']:7.1f} "
            f"{own['matmul_share']:13.0%}  {own['device']}, {own['precision']}"
        )
    for name, own in systems.items():
        for words, cost in own.get("long_posts", {}).items():
            yield f"{name}, a post of {words:,} words: {cost['seconds']:.3f} s, {_peak(cost)}"
        for rows, cost in own.get("scan", {}).items():
            yield f"{name}, scan of {rows:,} rows: {cost['posts_per_second']:,.0f}/s, {_peak(cost)}"
    for stage, seconds in (report["training"] or {}).items():
        yield f"training, {stage}: {seconds} s"


def _peak(cost: dict[str, float]) -> str:
    return f"peak {cost['peak_mb']:,.0f} MB"


def _call(name: str, *arguments: object, **options: object) -> Any:
    """Import and call a function by name, in the child process."""
    # The parent must import no large library, as its memory would count as the child's.
    module, function = name.split(".")
    return getattr(import_module(f".{module}", __package__), function)(*arguments, **options)
