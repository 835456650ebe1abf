"""Scoring every file of a folder, on this machine or on Ray Data."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..core.errors import InputError, require_extra
from ..core.progress import progress_bar
from ..formats.comment_files import FORMAT_BY_SUFFIX, ReadOptions, format_of, open_comments
from ..formats.inputs import list_visible_files
from ..formats.parquet import join_schemas
from ..formats.records import MissingColumn, shifted_key
from .local_ray import start_local_ray
from .routing import Router
from .scored_rows import ScoredRow, in_batches, read_batches, score_batches
from .workers import in_this_process

FILE_NAME = "toxic_file"
_ROWS_IN_A_MESSAGE = 2000


def list_files(folder: Path, options: ReadOptions) -> tuple[list[Path], dict[str, str]]:
    """Return the files to read, and why each other is skipped. A given format skips none."""
    files, skipped = [], {}
    for path in list_visible_files(folder):
        if reason := "" if options.format else _reason_to_skip(path, options):
            skipped[path.relative_to(folder).as_posix()] = reason
        else:
            files.append(path)
    if not files:
        raise InputError(
            f"{folder} has no file of comments that ends in {', '.join(FORMAT_BY_SUFFIX)}."
            + "".join(f" {name}: {reason}." for name, reason in islice(skipped.items(), 3))
        )
    return files, skipped


def _reason_to_skip(path: Path, options: ReadOptions) -> str:
    if not (kind := format_of(path.name)):
        return "not a known format"
    if kind in ("json", "xml"):
        # An export's folder often has its settings and its list of users in these formats too.
        try:
            with open_comments(path, options):
                pass
        except MissingColumn:
            if kind == "xml":
                return "no comments of Disqus or WordPress"
            return "no comments under the key, which --text-key can name"
    return ""


def find_schema(files: Sequence[Path], options: ReadOptions) -> Any:
    """Return the Arrow schema of a scan of these files, if they are all Parquet and agree."""
    if any((options.format or format_of(path.name)) != "parquet" for path in files):
        return None
    schemas = []
    for path in files:
        with open_comments(path, options) as file:
            schemas.append(file.schema)
    return join_schemas(schemas)


def read_folder(
    nlp: Language, folder: Path, files: Sequence[Path], options: ReadOptions
) -> Iterator[list[ScoredRow]]:
    """Yield the batches of each file in turn. Each row has its file's name as its first cell."""
    with progress_bar("Scanning", len(files), "files") as bar:
        for path in files:
            yield from _read_file(nlp, folder, path.relative_to(folder).as_posix(), options)
            bar.update()


def _read_file(
    nlp: Language, folder: Path, name: str, options: ReadOptions
) -> Iterator[list[ScoredRow]]:
    with open_comments(folder / name, options) as file:
        for batch in read_batches(nlp, file, is_quiet=True):
            yield [_with_file(row, name) for row in batch]


class FileScorer:
    """A Ray worker that scores one file at a time."""

    def __init__(self, router: Router, folder: Path, options: ReadOptions) -> None:
        self._router, self._folder, self._options = router, folder, options

    def __call__(self, item: dict[str, str]) -> Iterator[dict[str, bytes]]:
        """Yield pickled batches of rows, or an error, which Ray would wrap in a traceback."""
        batches = _read_file(self._router.nlp, self._folder, item["name"], self._options)
        scored = score_batches(in_this_process(self._router), batches)
        try:
            for rows in in_batches(scored, _ROWS_IN_A_MESSAGE):
                yield {"message": pickle.dumps(rows)}
        except (InputError, OSError, RecursionError) as error:
            yield {"message": pickle.dumps(error)}


def _with_file(row: ScoredRow, name: str) -> ScoredRow:
    record, text_keys, result, replies, steps = row
    return ScoredRow(
        record._replace(names=[FILE_NAME, *record.names], cells=[name, *record.cells]),
        [shifted_key(key, 1) for key in text_keys],
        result,
        [_with_file(reply, name) for reply in replies],
        steps and (steps[0] + 1, *steps[1:]),
    )


def score_on_ray(
    router: Router, folder: Path, files: Sequence[Path], options: ReadOptions
) -> Iterator[ScoredRow]:
    """Yield the scored rows of the folder's files, in order. Ray Data shares the files out."""
    require_extra("ray", "ray.data")
    import ray.data

    start_local_ray()
    names = [path.relative_to(folder).as_posix() for path in files]
    dataset = ray.data.from_items(
        [{"name": name} for name in names], override_num_blocks=len(names)
    )
    dataset.context.execution_options.preserve_order = True
    scored = dataset.flat_map(
        FileScorer,
        fn_constructor_args=(router, folder.resolve(), options),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=len(names)),
        num_cpus=1,
    )
    for item in scored.iter_rows():
        message = pickle.loads(item["message"])
        if isinstance(message, Exception):
            raise message
        yield from message
