"""Scoring every file of a folder, in this process or on Ray Data."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError, require_extra
from ..core.progress import progress_bar
from ..formats.comment_files import FORMAT_BY_SUFFIX, ReadOptions, format_of, open_comments
from ..formats.files import list_visible_files
from ..formats.records import MissingColumn, shifted_key
from .local_ray import start_local_ray
from .routing import Router
from .scored_rows import ScoredRow, in_batches, score_rows

FILE_NAME = "toxic_file"
_ROWS_IN_A_MESSAGE = 2000


def list_files(folder: Path, options: ReadOptions) -> tuple[list[Path], dict[str, str]]:
    """The files to read, and why each other one is skipped. With a format given, none is."""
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
    if kind == "json":
        # An export's folder often has its settings and its list of users in JSON too.
        try:
            with open_comments(path, options):
                pass
        except MissingColumn:
            return "no comments under the key, which --text-key can name"
    return ""


class FileScorer:
    def __init__(self, router: Router, folder: Path, options: ReadOptions) -> None:
        self._router = router
        self._folder = folder.resolve()
        self._options = options

    def score(self, name: str) -> Iterator[ScoredRow]:
        """Each row gets the file's name as its first cell."""
        with open_comments(self._folder / name, self._options) as file:
            for row in score_rows(self._router, file, is_quiet=True):
                yield _with_file(row, name)

    def __call__(self, item: dict[str, str]) -> Iterator[dict[str, bytes]]:
        """Ray's worker. An error travels as a result, or it would arrive inside Ray's traceback."""
        try:
            for rows in in_batches(self.score(item["name"]), _ROWS_IN_A_MESSAGE):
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


def score_folder(
    router: Router, folder: Path, files: Sequence[Path], options: ReadOptions, *, on_ray: bool
) -> Iterator[ScoredRow]:
    names = [path.relative_to(folder).as_posix() for path in files]
    if on_ray:
        yield from _score_on_ray(names, (router, folder.resolve(), options))
        return
    scorer = FileScorer(router, folder, options)
    with progress_bar("Scanning", len(names), "files") as bar:
        for name in names:
            yield from scorer.score(name)
            bar.update()


def _score_on_ray(names: Sequence[str], arguments: tuple[Any, ...]) -> Iterator[ScoredRow]:
    require_extra("ray", "ray.data")
    import ray.data

    start_local_ray()
    dataset = ray.data.from_items(
        [{"name": name} for name in names], override_num_blocks=len(names)
    )
    dataset.context.execution_options.preserve_order = True
    scored = dataset.flat_map(
        FileScorer,
        fn_constructor_args=arguments,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=len(names)),
        num_cpus=1,
    )
    for item in scored.iter_rows():
        message = pickle.loads(item["message"])
        if isinstance(message, Exception):
            raise message
        yield from message
