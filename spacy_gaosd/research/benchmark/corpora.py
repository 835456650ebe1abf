"""Cleaning a corpus: the rule for long documents, and a scan's speed and memory on large files."""

import gzip
import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import numpy as np
import psutil
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv, parquet

from ...core.results import Result
from ...core.stats import Rate
from ...moderation.routing import Router
from .panel import Labelled
from .scorers import PROFANITY_CHECK, load_scorer
from .side_by_side import NEWS

# The rule in the docs: drop a document whose toxic_share or toxic_sentence_share is above these.
MOST_TOXIC_SHARE, MOST_SENTENCE_SHARE = 0.06, 0.035
_LENGTHS, _DOCUMENTS = (5, 20, 50, 200, 1000), 4000
# The sets that label toxicity of any kind. The others label hate, or abuse within a thread.
_TOXIC_SETS = (NEWS, "Wikipedia", "Chat")
_FORMATS = ("csv", "csv.gz", "jsonl", "jsonl.zst", "json", "parquet", "xml")
_ROUNDS, _COMMENTS_IN_A_DOCUMENT = 3, 50


def measure_rule(router: Router, panel: Mapping[str, Labelled]) -> dict[int, dict[str, Rate]]:
    """Measure the rule for dropping documents, for each document length in sentences.

    A pipeline reads each sentence alone, so each is scored once, and documents are drawn from them.
    """

    def score(name: str, is_toxic: bool) -> list[Result]:
        pairs = zip(*panel[name], strict=True)
        return router.score([Result(text) for text, label in pairs if label == is_toxic])

    harmless = _sizes(score(NEWS, False))
    # A comment's label says which sentence is toxic only if it has just one.
    abuse = (one for name in _TOXIC_SETS if name in panel for one in score(name, True))
    toxic = _sizes([one for one in abuse if len(one.sentences) == 1])
    rng, report = np.random.default_rng(0), {}
    for length in _LENGTHS:
        documents = rng.choice(harmless, (_DOCUMENTS, length))
        report[length] = {
            "harmless_flagged": Rate.of(documents[..., 1].sum(1) > 0),
            "harmless_dropped": Rate.of(_is_dropped(documents)),
        }
        if tenth := length // 10:
            documents[:, :tenth] = rng.choice(toxic, (_DOCUMENTS, tenth))
            report[length]["toxic_dropped"] = Rate.of(_is_dropped(documents))
    return report


def _is_dropped(documents: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Apply the rule to documents, each of which has a row of `_sizes` for each sentence."""
    size, flagged = documents.sum(1).T
    sentence_share = (documents[..., 1] > 0).mean(1)
    return (flagged / size > MOST_TOXIC_SHARE) | (sentence_share > MOST_SENTENCE_SHARE)


def _sizes(results: Sequence[Result]) -> NDArray[np.int64]:
    """Return each sentence's length with a space after it, and its number of flagged characters."""
    sentences = (sentence for result in results for sentence in result.sentences)
    return np.array([(b - a + 1, (b - a) * is_flagged) for a, b, _, is_flagged in sentences])


def measure_characters(router: Router, texts: Sequence[str]) -> dict[str, float]:
    """Return characters per CPU second on long documents, timed in turns with the rival."""
    firsts = range(0, len(texts), _COMMENTS_IN_A_DOCUMENT)
    documents = ["\n\n".join(texts[first : first + _COMMENTS_IN_A_DOCUMENT]) for first in firsts]
    runs = {
        "fast": lambda some: router.score(list(map(Result, some))),
        PROFANITY_CHECK: load_scorer(PROFANITY_CHECK, "").runs["predict_prob"],
    }
    rates: dict[str, list[float]] = {name: [] for name in runs}
    # So that no round pays for loading the second pipeline.
    runs["fast"](["Muchas gracias por todo."])
    for turn in range(_ROUNDS):
        some = documents[turn::_ROUNDS]
        for name, run in runs.items():
            start = time.process_time()
            run(some)
            rates[name].append(sum(map(len, some)) / (time.process_time() - start))
    return {name: median(own) for name, own in rates.items()}


def measure_workers(texts: Sequence[str], rows: int, python: str) -> dict[int, float]:
    """Return the rows a second of `gaosd scan`, including start-up, with one worker and two."""
    seconds: dict[int, list[float]] = {1: [], 2: []}
    with TemporaryDirectory() as folder:
        path = _write(Path(folder, "in.jsonl"), texts, rows)
        for _ in range(_ROUNDS):
            for workers, own in seconds.items():
                own.append(_scan(python, path, "--workers", str(workers))[0])
    return {workers: rows / median(own) for workers, own in seconds.items()}


def measure_memory(texts: Sequence[str], rows: int, python: str) -> dict[str, list[float]]:
    """Return a scan's peak memory in MB for each format, on a tenth of the rows and on all."""
    with TemporaryDirectory() as folder:
        return {
            name: [
                _scan(python, _write(Path(folder, f"in.{name}"), texts, count))[1]
                for count in (rows // 10, rows)
            ]
            for name in _FORMATS
        }


def _scan(python: str, path: Path, *options: str) -> tuple[float, float]:
    """Run `gaosd scan`, and return its seconds and its peak memory in MB."""
    output = path.with_name("out.parquet" if path.suffix == ".parquet" else "out.jsonl")
    command = [python, "-m", "spacy_gaosd", "scan", str(path), "--model", "fast", *options]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*command, "--output", str(output)], stdout=subprocess.DEVNULL)
    # Poll, as the system's own record of the peak starts from the size of this process.
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 2**20


def _write(path: Path, texts: Sequence[str], count: int) -> Path:
    texts = list(islice(cycle(texts), count))
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    match path.name.partition(".")[2]:
        case "csv":
            csv.write_csv(pyarrow.Table.from_pylist(rows), path)
        case "csv.gz":
            path.write_bytes(gzip.compress(_write(path.with_suffix(""), texts, count).read_bytes()))
        case "jsonl":
            path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        case "jsonl.zst":
            plain = _write(path.with_suffix(""), texts, count).read_bytes()
            path.write_bytes(pyarrow.compress(plain, "zstd", asbytes=True))
        case "json":
            path.write_text(json.dumps(rows), encoding="utf-8")
        case "parquet":
            parquet.write_table(pyarrow.Table.from_pylist(rows), path)
        case "xml":
            lines = (" ".join(filter(str.isprintable, text.split())) for text in texts)
            posts = "".join(f"<post><message>{escape(line)}</message></post>" for line in lines)
            path.write_text(f"<disqus>{posts}</disqus>", encoding="utf-8")
    return path
