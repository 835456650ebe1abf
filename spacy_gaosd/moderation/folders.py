"""Scoring every file of a folder, in this process or on Ray Data."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ..core.errors import InputError, require_extra
from ..core.progress import progress_bar
from ..formats.comment_files import FORMAT_BY_SUFFIX, ReadOptions, open_comments
from ..formats.files import list_visible_files
from .scored_rows import ScoredRow, score_rows

FILE_NAME = "toxic_file"
_ROWS_IN_A_MESSAGE = 2000


def list_files(folder: Path, options: ReadOptions) -> list[Path]:
    """With a format given, every file counts."""
    files = list_visible_files(folder)
    files = [path for path in files if options.format or path.suffix.lower() in FORMAT_BY_SUFFIX]
    if not files:
        raise InputError(f"{folder} has no file that ends in {', '.join(FORMAT_BY_SUFFIX)}.")
    return files


class FileScorer:
    def __init__(self, nlp: Language, folder: Path, options: ReadOptions) -> None:
        self._nlp = nlp
        self._folder = folder.resolve()
        self._options = options

    def score(self, name: str) -> Iterator[ScoredRow]:
        """Each row gets the file's name as its first cell."""
        with open_comments(self._folder / name, self._options) as file:
            for row in score_rows(self._nlp, file, is_quiet=True):
                names, cells = [FILE_NAME, *row.record.names], [name, *row.record.cells]
                yield row._replace(record=row.record._replace(names=names, cells=cells))

    def __call__(self, item: dict[str, str]) -> Iterator[dict[str, bytes]]:
        """Ray's worker. An error travels as a result, or it would arrive inside Ray's traceback."""
        try:
            for rows in minibatch(self.score(item["name"]), _ROWS_IN_A_MESSAGE):
                yield {"message": pickle.dumps(rows)}
        except (InputError, OSError) as error:
            yield {"message": pickle.dumps(error)}


def score_folder(
    nlp: Language, folder: Path, files: Sequence[Path], options: ReadOptions, *, on_ray: bool
) -> Iterator[ScoredRow]:
    names = [path.relative_to(folder).as_posix() for path in files]
    if on_ray:
        yield from _score_on_ray(names, (nlp, folder.resolve(), options))
        return
    scorer = FileScorer(nlp, folder, options)
    with progress_bar("Scanning", len(names), "files") as bar:
        for name in names:
            yield from scorer.score(name)
            bar.update()


def _score_on_ray(names: Sequence[str], arguments: tuple[Any, ...]) -> Iterator[ScoredRow]:
    require_extra("ray", "ray.data")
    import ray.data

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
