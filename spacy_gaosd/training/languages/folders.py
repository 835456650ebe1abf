"""Reading the folder that `gaosd gather-languages` writes."""

from collections import defaultdict
from pathlib import Path

from ...core.errors import InputError
from ...core.posts import Post
from ...formats.corpus import read_corpus


def read_split(folder: Path, split: str, language: str = "*") -> dict[str, dict[str, list[Post]]]:
    """Return a split's posts, keyed by language and then by corpus."""
    corpora: dict[str, dict[str, list[Post]]] = defaultdict(dict)
    if not (folder / split).is_dir():
        raise InputError(f"{folder} has no folder {split}. `gaosd gather-languages` writes it.")
    for path in sorted(folder.glob(f"{split}/{language}/*.spacy")):
        if posts := read_corpus(path, may_be_empty=True):
            corpora[path.parent.name][path.stem] = posts
    return dict(corpora)


def is_learnt(folder: Path, language: str, corpus: str) -> bool:
    """Return whether a corpus has rows to train on."""
    return (folder / "train" / language / f"{corpus}.spacy").exists()
