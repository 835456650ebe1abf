"""Scanning a file of comments."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..core.errors import InputError, counted
from ..core.results import Result
from ..formats.comment_files import ReadOptions, TextKeys, open_comments
from ..formats.corpus import require_length
from ..formats.files import require_separate_outputs
from ..formats.records import Record
from ..formats.row_writers import require_writable, writing_rows
from ..pipeline.loading import ModelSource, find_tagger
from .folders import list_files, score_folder
from .publishing import for_publishing, text_for_publishing
from .queue_page import QueuePage
from .routing import Router
from .scan_outputs import result_names, with_results
from .scored_rows import ScoredRow, score_rows
from .selection import Sample, Worst
from .statuses import check_text
from .terminal import as_text, print_comment

Sink = Callable[[ScoredRow], object]


@dataclass
class ScanSummary:
    rows: int = 0  # Each reply counts as one.
    flagged: int = 0
    with_spans: int = 0
    not_scored: Counter[str] = field(default_factory=Counter)  # By status.
    left_off_page: int = 0
    skipped_files: dict[str, str] = field(default_factory=dict)  # Of a folder, and why.

    def __str__(self) -> str:
        rows = counted(self.rows, "rows")
        line = f"{rows}: {self.flagged:,} flagged, {self.with_spans:,} with spans"
        if self.not_scored:
            reasons = ", ".join(f"{count:,} {status}" for status, count in self.not_scored.items())
            line += f", {self.not_scored.total():,} not scored ({reasons})"
        if self.left_off_page:
            line += f". The page is at its limit, and leaves out {self.left_off_page:,}"
        skipped = (f"Skipped {as_text(name)}: {why}." for name, why in self.skipped_files.items())
        return "\n".join([f"{line}.", *skipped])


def scan(
    source: str | Path,
    *,
    model: ModelSource = None,
    output: str | Path | None = None,
    html: str | Path | None = None,
    masked: str | Path | None = None,
    sample: int | None = None,
    text_key: TextKeys = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    ray: bool = False,
    fallback: ModelSource = None,
    any_language: bool = False,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
) -> ScanSummary:
    """Score each comment of a file, of a folder's files, or of standard input if it is "-".

    With none of `output`, `html` and `masked`, print the comments. With `sample`, the page holds
    that many to learn from, and not the worst. With `ray`, a folder's files are scored on Ray
    Data. `fallback` also scores the comments that are not plainly in the model's language: by
    default it is the multilingual pipeline, and "none" turns it off. With `any_language` no comment
    is unsupported. The last four add to the pipeline's own rules and phrases.
    """
    results, page, copy = (Path(path) if path else None for path in (output, html, masked))
    if results:
        require_writable(results, ["csv", "tsv", "jsonl"])
    if copy:
        require_writable(copy, ["csv", "tsv", "jsonl", "lines"])
    if sample is not None and not page:
        raise InputError("--sample chooses the comments of the page, so it needs --html.")
    selection = Worst() if sample is None else Sample(sample)
    options = ReadOptions(text_key, format, encoding, sheet)
    targets = [path for path in (results, page, copy) if path]
    summary = ScanSummary()
    rules = {"ignore": ignore, "kind_thresholds": kind_thresholds, "allow": allow, "deny": deny}
    load = partial(Router.load, model, fallback, any_language, **rules)
    with ExitStack() as stack:
        header = None
        if source != "-" and Path(source).is_dir():
            folder = Path(source)
            _require_outside(folder, targets)
            files, summary.skipped_files = list_files(folder, options)
            router = load()
            rows = score_folder(router, folder, files, options, on_ray=ray)
        elif ray:
            raise InputError(f"--ray shares out the files of a folder, and {source} is not one.")
        else:
            file = stack.enter_context(open_comments(source, options))
            require_separate_outputs(targets, file.stream)
            router = load()
            header = file.names if file.has_header else None
            rows = score_rows(router, file, is_quiet=not targets)

        kinds = find_tagger(router.nlp).comment_labels[1:]
        sinks = [stack.enter_context(sink) for sink in _row_sinks(header, kinds, results, copy)]
        if page:
            title = "standard input" if source == "-" else Path(source).resolve().name
            queue = QueuePage(title, selection)
            stack.enter_context(queue.saving(page))
            sinks.append(queue.add)
        try:
            for row in rows:
                for sink in sinks:
                    sink(row)
                for comment in row.comments:
                    if not sinks:
                        print_comment(comment.result)
                    _count(summary, comment.result)
        except RecursionError:
            # From the libraries that write a row, or carry it from Ray.
            raise InputError(f"{source} has a row that is nested too deeply.") from None
    summary.left_off_page = summary.rows - len(selection) if page and not sample else 0
    return summary


def scan_text(text: str, router: Router) -> None:
    require_length("--text", text, router.nlp.max_length)
    print_comment(router.score([check_text(text, router.nlp.max_length)])[0])


def _require_outside(folder: Path, outputs: Sequence[Path]) -> None:
    require_separate_outputs(outputs)
    for path in outputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is inside {folder}, where it would be taken for input.")


def _row_sinks(
    header: Sequence[str] | None, kinds: Sequence[str], results: Path | None, copy: Path | None
) -> Iterator[AbstractContextManager[Sink]]:
    if results:
        names = header and [*header, *result_names(kinds)]
        make_record = partial(with_results, kinds=kinds)
        yield _row_sink(results, names, lambda row: map(make_record, row.comments))
    if copy and copy.suffix.lower() == ".txt":
        yield _row_sink(copy, header, lambda row: map(text_for_publishing, row.comments))
    elif copy:
        yield _row_sink(copy, header, lambda row: [for_publishing(row)])


@contextmanager
def _row_sink(
    path: Path, header: Sequence[str] | None, make_records: Callable[[ScoredRow], Iterable[Record]]
) -> Iterator[Sink]:
    with writing_rows(path, header) as write:
        yield lambda row: list(map(write, make_records(row)))


def _count(summary: ScanSummary, result: Result) -> None:
    summary.rows += 1
    summary.flagged += result.is_flagged
    summary.with_spans += bool(result.spans)
    if not result.is_scored:
        summary.not_scored[result.status] += 1
