"""Reading the folder that `gaosd gather-languages` writes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from ...core.errors import InputError
from ...core.posts import Post
from ...formats.corpus import read_corpus

Item = TypeVar("Item")


def read_split(folder: Path, split: str, language: str = "*") -> dict[str, dict[str, list[Post]]]:
    """By language, and then by corpus."""
    corpora: dict[str, dict[str, list[Post]]] = defaultdict(dict)
    if not (folder / split).is_dir():
        raise InputError(f"{folder} has no folder {split}. `gaosd gather-languages` writes it.")
    for path in sorted(folder.glob(f"{split}/{language}/*.spacy")):
        if posts := read_corpus(path, may_be_empty=True):
            corpora[path.parent.name][path.stem] = posts
    return dict(corpora)


def evenly_spaced(posts: Sequence[Item], most: int) -> list[Item]:
    count = min(len(posts), most)
    return [posts[index * len(posts) // count] for index in range(count)]
