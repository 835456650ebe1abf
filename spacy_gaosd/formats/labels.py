"""The words and numbers in which people say that a whole comment is toxic, or clean."""

import re
from typing import Any

from ..core.errors import InputError
from ..core.posts import KINDS, is_toxic

_TOXIC = {
    "toxic", "true", "yes", "y", "1", "remove", "removed", "abuse", "abusive", "offensive",
}  # fmt: skip
# These make a comment toxic, but to deny one does not make it clean.
_KINDS = {kind.replace("_", " ") for kind in KINDS} | {"hate", "hate speech", "harassment"}
_CLEAN = {"clean", "false", "no", "n", "0", "ok", "keep", "kept", "neutral", "harmless"}
# These count only in a table. In a labelling tool, they are a reviewer's verdict on the labels.
_VERDICTS = {"approve": False, "approved": False, "reject": True, "rejected": True}
_UNDECIDED = {"", "skip", "skipped"}


def meaning_of(word: str) -> bool | None:
    """Return True if a label means toxic, False if it means clean, and None if it is unknown."""
    plain = _plain(word)
    denied = re.fullmatch("no[nt] ?(.+)", plain)
    if plain in _CLEAN or (denied and means_toxic_in_general(denied[1])):
        return False
    return plain in _TOXIC | _KINDS or None


def means_toxic_in_general(word: str) -> bool:
    return _plain(word) in _TOXIC


def read_label(cell: Any, place: str) -> bool | None:
    """Return whether a table's cell says toxic, or None if it is empty or says to skip."""
    word = "" if cell is None else str(cell).strip().lower()
    if word in _UNDECIDED:
        return None
    try:
        if 0 <= (share := float(word.replace(",", "."))) <= 1:
            return is_toxic(share)
    except ValueError:
        if (meaning := _VERDICTS.get(word, meaning_of(word))) is not None:
            return meaning
    raise InputError(
        f"{place}: the label {word[:40]!r} is not toxic or clean, remove or keep, true or false, "
        "yes or no, or a number from 0 to 1."
    )


def _plain(word: str) -> str:
    return re.sub(r"[\s_-]+", " ", word.strip().lower())
