"""Comments that are labelled as a whole, in the CSV formats of Jigsaw and Civil Comments."""

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.posts import Post, labelled_comment, text_hash
from ...formats.corpus import require_length
from ...formats.tables import read_columns

_TEXT = ("comment_text", "text")
# A share of raters says more than a yes or no, so it comes first.
_LABEL = ("toxicity", "toxicity_score", "target", "toxic", "label")
_SPLITS = 5 * ["train"] + 2 * ["dev"] + 3 * ["test"]


def read_comments(path: Path) -> Iterator[Post]:
    for place, (text, label) in read_columns(path, [_TEXT, _LABEL]):
        require_length(place, text)
        yield labelled_comment(text, parse_share(label, place))


def split_of(text: str) -> str:
    """Return "train", "dev" or "test" by the text's hash, so that copies always share a split."""
    return _SPLITS[text_hash(text) % len(_SPLITS)]


def parse_share(cell: str, place: str) -> float:
    try:
        if 0 <= (share := float(cell)) <= 1:
            return share
    except ValueError:
        pass
    raise InputError(f"{place}: the label must be a number from 0 to 1, not {cell[:40]!r}.")
