"""Reading a JSON file a piece at a time, so that a long list is never all in memory.

The json module parses each piece. ijson would stream too, but it refuses NaN and half an emoji,
which real exports have, and its errors give no line.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NoReturn

from ..core.errors import InputError
from .limits import LONGEST_ROW, require_row_size

# In characters. A value of up to this size is always read whole.
_WINDOW = 1_000_000
_SPACE = re.compile(r"\s*")
_START_OF_TOKEN = re.compile(r"t(ru?)?|f(a|als?)?|n(ul?)?|Na?|-?I[nfit]*|[-+.eE]*|\\?u[\w\\]{0,10}")
_TOO_LONG = object()
_decode = json.JSONDecoder().raw_decode


def read_json_values(chunks: Iterable[str], name: str, keys: Sequence[str] = ()) -> Iterator[Any]:
    """Yield the items of an array, or values that follow one another.

    Args:
        chunks: The file's text, in pieces of any size.
        name: The file's name, for messages.
        keys: Dotted paths, such as `messages.text`. A large object with a list on such a path
            comes once for each item, with a list of only that item and the values before it.
    """
    reader, paths = _Reader(chunks, name), [key.split(".") for key in keys]
    while first := reader.peek():
        for _ in reader.members("]") if first == "[" else [None]:
            yield from reader.pieces(paths)


def is_unfinished(error: Exception) -> bool:
    """Return whether the json module raised this only because the text ended too soon."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated string")
        or bool(_START_OF_TOKEN.fullmatch(error.doc, error.pos))
    )


class _Reader:
    def __init__(self, chunks: Iterable[str], name: str) -> None:
        self._chunks, self._name = iter(chunks), name
        self._text, self._place, self._has_more = "", 0, True
        self._lines_before = self._characters_before = 0

    def peek(self) -> str:
        """Skip white space, and return the next character, or "" at the end."""
        while True:
            self._place = _SPACE.match(self._text, self._place).end()  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._has_more:
                return self._text[self._place : self._place + 1]
            self._fill(_WINDOW)

    def members(self, closing: str) -> Iterator[None]:
        """Yield once before each member of the array or object here, for the caller to read."""
        self._place += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._place += 1

    def pieces(self, paths: Sequence[Sequence[str]]) -> Iterator[Any]:
        """Yield the next value whole, or in pieces if it is large and `paths` lead into it."""
        first = self.peek()
        if not paths or first not in ("[", "{"):
            yield self._whole()
        elif (value := self._value_within(_WINDOW)) is not _TOO_LONG:
            yield value
        elif first == "[":
            for _ in self.members("]"):
                yield from ([piece] for piece in self.pieces(paths))
        else:
            yield from self._pieces_of_object(paths)

    def _pieces_of_object(self, paths: Sequence[Sequence[str]]) -> Iterator[dict[str, Any]]:
        around: dict[str, Any] = {}
        is_split, size, lists = False, 0, {first for first, *rest in paths if rest}
        for _ in self.members("}"):
            if self.peek() != '"':
                self._refuse("Expecting a name in double quotes", self._place)
            start, name = self._characters_before + self._place, self._whole()
            self._expect(":")
            inner = [rest for first, *rest in paths if first == name and rest]
            pieces = self.pieces(inner)
            opening = list(islice(pieces, 2))
            if len(opening) == 1 and not (inner and is_split):
                around[name] = opening[0]
                if (size := size + self._characters_before + self._place - start) > LONGEST_ROW:
                    require_row_size(self._name, "line", self._line(self._place), size)
                continue
            is_split = True
            for piece in chain(opening, pieces):
                yield around | {name: piece}
                # An earlier list of comments must not come again with each piece.
                around = {key: one for key, one in around.items() if key not in lists}
        if not is_split:
            yield around
        elif any([name.lower()] in paths for name in around):
            raise InputError(
                f"{self._name} has an object with both its own text and a very long list. "
                "Say which holds the comments with --text-key."
            )

    def _whole(self) -> Any:
        self.peek()
        size = _WINDOW
        while (value := self._value_within(size)) is _TOO_LONG:
            require_row_size(self._name, "line", self._line(self._place), size)
            size = min(4 * size, LONGEST_ROW + 1)
        return value

    def _value_within(self, size: int) -> Any:
        self._fill(size)
        try:
            value, self._place = _decode(self._text, self._place)
        except json.JSONDecodeError as error:
            if is_unfinished(error) and self._has_more:
                return _TOO_LONG
            self._refuse(error.msg, len(self._text) if is_unfinished(error) else error.pos)
        except (RecursionError, ValueError):
            raise InputError(f"{self._name} has too deep a value or too long a number.") from None
        return value

    def _fill(self, size: int) -> None:
        """Buffer `size` characters, if there are so many. Reading extra makes copying rare."""
        if self._has_more and (held := len(self._text) - self._place) < size:
            self._lines_before += self._text.count("\n", 0, self._place)
            self._characters_before += self._place
            parts = [self._text[self._place :]]
            while self._has_more and held < size + _WINDOW:
                parts.append(next(self._chunks, ""))
                held, self._has_more = held + len(parts[-1]), bool(parts[-1])
            self._text, self._place = "".join(parts), 0

    def _expect(self, sign: str) -> None:
        if self.peek() != sign:
            self._refuse(f"Expecting {sign!r}", self._place)
        self._place += 1

    def _line(self, place: int) -> int:
        return self._lines_before + self._text.count("\n", 0, place) + 1

    def _refuse(self, cause: str, place: int) -> NoReturn:
        if _START_OF_TOKEN.fullmatch(self._text, place):
            cause = "it is cut off before its end"
        raise InputError(f"{self._name}, line {self._line(place)}: not JSON ({cause}).") from None
