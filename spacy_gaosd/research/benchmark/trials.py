"""The measurements. Each needs a process of its own, so that it finds no cache or memory in use.

Libraries are imported late, to count as load time.
"""

import csv
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

_POSTS_FOR_LATENCY = 100
_WORD_COUNTS = (1000, 10_000, 100_000)
Tag = Callable[[Sequence[str]], object]


class System(NamedTuple):
    name: str
    kind: Literal["ours", "stock", "hugging_face"]
    path: str
    precision: str
    # The arithmetic operations of the encoder's weight matrices on all the posts, with no padding.
    operations: int


def load_system(system: System) -> tuple[Tag, str]:
    """Return a function that tags texts, and the device that it runs on."""
    from ...models.devices import default_device

    device = default_device()
    if system.kind == "hugging_face":
        import transformers

        # Its default of one post at a time: unsorted batches are slower on a CPU.
        tagger = transformers.pipeline(
            "token-classification", system.path, aggregation_strategy="simple", device=device
        )
        return lambda texts: tagger(list(texts)), device.type

    import spacy

    from ...pipeline.loading import find_tagger

    # Stock spaCy reaches a GPU only through CuPy.
    place = "cuda" if system.kind == "stock" and spacy.prefer_gpu() else "cpu"
    nlp = spacy.load(system.path)
    if system.name == "transformer":
        find_tagger(nlp).model.use_gpu()
        place = device.type
    return lambda texts: sum(1 for _ in nlp.pipe(texts)), place


def time_tagging(system: System, texts: Sequence[str], warm_up: Sequence[str]) -> dict[str, Any]:
    """Time one pass over posts that the process has not seen, as a second would hit caches."""
    start = time.perf_counter()
    tag, device = load_system(system)
    tag(["Hello."])
    load_seconds = time.perf_counter() - start
    tag(warm_up)
    seconds = _time(tag, texts)
    latencies = [_time(tag, [text]) for text in texts[:_POSTS_FOR_LATENCY]]
    return {
        "device": device,
        "precision": system.precision,
        "posts_per_second": len(texts) / seconds,
        "latency_ms": 1000 * statistics.median(latencies),
        "peak_mb": _peak_mb(),
        "load_seconds": load_seconds,
        "gflops": system.operations / seconds / 1e9,
    }


def time_long_posts(system: System, texts: Sequence[str]) -> dict[int, dict[str, float]]:
    tag, _ = load_system(system)
    words = " ".join(texts).split()
    posts = {count: [" ".join(islice(cycle(words), count))] for count in _WORD_COUNTS}
    return {
        count: {"seconds": min(_time(tag, post) for _ in range(2)), "peak_mb": _peak_mb()}
        for count, post in posts.items()
    }


def time_scan(
    system: System, texts: Sequence[str], warm_up: Sequence[str], rows: int, folder: Path
) -> dict[str, float]:
    """Time a scan of one CSV file into another. Repeated posts get a number, to make each new."""
    from ...moderation.scan import scan
    from ...pipeline.loading import find_tagger, load_pipeline

    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        for number, text in enumerate(islice(cycle(texts), rows)):
            writer.writerow([number, text if number < len(texts) else f"{text} {number}"])
    nlp = load_pipeline(system.path)
    find_tagger(nlp).analyze(warm_up)
    seconds = _time(lambda: scan(folder / "in.csv", model=nlp, output=folder / "out.csv"))
    return {"posts_per_second": rows / seconds, "peak_mb": _peak_mb()}


def _time(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
