"""Scanning a file of comments."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..core.errors import InputError, require_range
from ..core.messages import counted
from ..core.results import Result
from ..formats.comment_files import ReadOptions, TextKeys, format_of, open_comments
from ..formats.corpus import require_length
from ..formats.outputs import require_separate_outputs
from ..formats.row_writers import TABLES, kind_to_write, writing_rows
from ..pipeline.loading import ModelSource, find_tagger
from .folders import find_schema, list_files, read_folder, score_on_ray
from .masks import STARS, Mask
from .publishing import for_publishing, texts_for_publishing
from .queue_page import QueuePage
from .routing import Router
from .scan_outputs import ResultColumns
from .scored_rows import ScoredRow, read_batches, score_batches
from .selection import Sample, Worst
from .statuses import check_text
from .terminal import as_text, print_comment
from .workers import scoring

Sink = Callable[[ScoredRow], object]


@dataclass
class ScanSummary:
    """The counts from a `scan`. Print it to read the report."""

    rows: int = 0  # Each reply counts as one.
    flagged: int = 0
    with_spans: int = 0
    not_scored: Counter[str] = field(default_factory=Counter)  # By status.
    left_off_page: int = 0
    skipped_files: dict[str, str] = field(default_factory=dict)  # Each file's name, and why.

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
    mask_with: str = STARS,
    masked_column: bool = True,
    sample: int | None = None,
    text_key: TextKeys = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    workers: int = 1,
    ray: bool = False,
    fallback: ModelSource = None,
    any_language: bool = False,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
) -> ScanSummary:
    """Score each comment of a file, of a folder's files, or of standard input if it is "-".

    With none of `output`, `html` and `masked`, print the comments.

    Args:
        source: The file or folder.
        model: A pipeline, its folder or its name. The default is the accurate one.
        output: A file for every row, with its results.
        html: A page on which to decide about the worst comments.
        masked: A file for a copy to publish.
        mask_with: "stars", a token in brackets to put in place of each span, or "drop" to
            remove the flagged sentences.
        masked_column: Whether `output` has the column `toxic_masked`.
        sample: Put this many comments to learn from on the page, and not the worst.
        text_key: The column, or columns, with the comments.
        format: The format, if the file's name does not show it.
        encoding: The file's text encoding.
        sheet: The sheet to read, in a workbook of several.
        workers: How many processes score. Each uses one core.
        ray: Share out a folder's files on Ray Data.
        fallback: The pipeline that also scores comments that are not plainly in the model's
            language. The default is the multilingual one, and "none" turns it off.
        any_language: Treat no language as unsupported.
        ignore: Kinds to allow, such as "profanity".
        kind_thresholds: Thresholds of single kinds.
        allow: Phrases never to mark.
        deny: Phrases always to mark.

    Returns:
        The counts of rows, of flagged rows, and of those that could not be scored.
    """
    results, page, copy = (Path(path) if path else None for path in (output, html, masked))
    if results:
        kind_to_write(results, TABLES)
    copy_kind = kind_to_write(copy) if copy else None
    mask = Mask(mask_with)
    require_range("--workers", workers, 1)
    if ray and workers > 1:
        raise InputError("Give --ray or --workers, not both. Ray starts its own workers.")
    if sample is not None and not page:
        raise InputError("--sample chooses the comments of the page, so it needs --html.")
    selection = Worst() if sample is None else Sample(sample)
    options = ReadOptions(text_key, format, encoding, sheet)
    targets = [path for path in (results, page, copy) if path]
    summary = ScanSummary()
    rules = {"ignore": ignore, "kind_thresholds": kind_thresholds, "allow": allow, "deny": deny}
    load = partial(Router.load, model, fallback, any_language, **rules)
    with _naming_depth(source), ExitStack() as stack:
        header = None
        # The workers start before any output is open, so that they hold none of them.
        if source != "-" and Path(source).is_dir():
            folder = Path(source)
            _require_outside(folder, targets)
            files, summary.skipped_files = list_files(folder, options)
            schema, router = find_schema(files, options), load()
            if ray:
                rows = score_on_ray(router, folder, files, options)
            else:
                scorer = stack.enter_context(scoring(router, workers))
                rows = score_batches(scorer, read_folder(router.nlp, folder, files, options))
        elif ray:
            raise InputError(f"--ray shares out the files of a folder, and {source} is not one.")
        else:
            file = stack.enter_context(open_comments(source, options))
            require_separate_outputs(targets, file.stream)
            schema, router = file.schema, load()
            header = file.names if file.has_header else None
            scorer = stack.enter_context(scoring(router, workers))
            batches = read_batches(router.nlp, file, is_quiet=not targets)
            rows = score_batches(scorer, batches, lambda: not targets and file.is_idle())

        sinks: list[Sink] = []
        if page and format_of(page.name):
            raise InputError(f"--html writes a web page, and {page} names a data file.")
        if page:
            title = "standard input" if source == "-" else Path(source).resolve().name
            queue = QueuePage(title, selection, find_tagger(router.nlp).cfg["flag_threshold"])
            stack.enter_context(queue.saving(page))
            sinks.append(queue.add)
        if results:
            kinds = find_tagger(router.nlp).comment_labels[1:]
            columns = ResultColumns(kinds, mask if masked_column else None)
            names = header and [*header, *columns.examples]
            write = stack.enter_context(writing_rows(results, names, schema, columns.examples))
            sinks.append(lambda row: [write(columns.add_to(one)) for one in row.comments])
        if copy:
            publish = stack.enter_context(writing_rows(copy, header, schema))
            if copy_kind == "lines":
                sinks.append(lambda row: list(map(publish, texts_for_publishing(row, mask))))
            else:
                sinks.append(lambda row: publish(for_publishing(row, mask)))
        for row in rows:
            for sink in sinks:
                sink(row)
            for comment in row.comments:
                if not sinks:
                    print_comment(comment.result)
                _count(summary, comment.result)
    summary.left_off_page = summary.rows - len(selection) if page and not sample else 0
    return summary


def scan_text(text: str, router: Router) -> None:
    """Score one text, and print it with its spans marked."""
    require_length("--text", text, router.nlp.max_length)
    print_comment(router.score([check_text(text, router.nlp.max_length)])[0])


def _require_outside(folder: Path, outputs: Sequence[Path]) -> None:
    require_separate_outputs(outputs)
    for path in outputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is inside {folder}, where it would be taken for input.")


@contextmanager
def _naming_depth(source: str | Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        # From the libraries that write a row, or carry it from Ray.
        raise InputError(f"{source} has a row that is nested too deeply.") from None


def _count(summary: ScanSummary, result: Result) -> None:
    summary.rows += 1
    summary.flagged += result.is_flagged
    summary.with_spans += bool(result.spans)
    if not result.is_scored:
        summary.not_scored[result.status] += 1
