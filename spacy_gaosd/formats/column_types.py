"""Finding a type that holds all of a column's values.

Arrow's own guess sees one batch at a time, and would turn `false` among numbers into 0.
"""

from typing import Any

import pyarrow

from .records import cell_as_text

# A column's type so far: None before any value, a list of its items' shape, a dictionary of its
# members' shapes, or a plain value's type. Values that share no other type are kept as text.
Shape = Any

_LONG = "long"  # A whole number that a float would round.
_ARROW_TYPES = {
    None: pyarrow.null(), str: pyarrow.string(), bool: pyarrow.bool_(), int: pyarrow.int64(),
    _LONG: pyarrow.int64(), float: pyarrow.float64(),
}  # fmt: skip
_WIDER = {(int, float): float, (float, int): float, (int, _LONG): _LONG, (_LONG, int): _LONG}
# Parquet's readers refuse deep types, and an object with ever new keys is no table.
_DEEPEST, _MOST_MEMBERS = 20, 1000


def widened(shape: Shape, value: Any, depth: int = 0) -> Shape:
    """Return a shape that also holds `value`. The one that is given may be changed."""
    if value is None or shape is str:
        return shape
    if depth > _DEEPEST:
        return str
    if isinstance(value, dict) and isinstance(shape, dict | None):
        members = shape or {}
        for name, member in value.items():
            members[name] = widened(members.get(name), member, depth + 1)
        return members if len(members) <= _MOST_MEMBERS else str
    if isinstance(value, list | tuple) and isinstance(shape, list | None):
        [inner] = shape or [None]
        for item in value:
            inner = widened(inner, item, depth + 1)
        return [inner]
    if isinstance(shape, dict | list) or isinstance(value, dict | list | tuple):
        return str
    own = _plain_type(value)
    return own if shape is None or shape == own else _WIDER.get((shape, own), str)


def arrow_type(shape: Shape) -> Any:
    """Return the Arrow type for a shape. Parquet has none for an object with no members."""
    if isinstance(shape, list):
        return pyarrow.list_(arrow_type(shape[0]))
    if isinstance(shape, dict):
        members = [(fitted(str, name), arrow_type(inner)) for name, inner in shape.items()]
        return pyarrow.struct(members) if members else pyarrow.string()
    return _ARROW_TYPES.get(shape, shape)


def fitted(shape: Shape, value: Any) -> Any:
    """Convert a value to the form that the shape's Arrow type accepts."""
    if value is None:
        return None
    if shape is str or shape == {}:
        # Half an emoji cannot be encoded, and is escaped as in the other formats.
        return cell_as_text(value).encode(errors="backslashreplace").decode()
    if isinstance(shape, list):
        return [fitted(shape[0], item) for item in value]
    if isinstance(shape, dict):
        return {fitted(str, name): fitted(shape[name], member) for name, member in value.items()}
    return value


def _plain_type(value: Any) -> Shape:
    if type(value) is int:
        return int if abs(value) <= 2**53 else _LONG if abs(value) < 2**63 else str
    # Any other, such as a date, came from Parquet.
    return type(value) if type(value) in _ARROW_TYPES else pyarrow.scalar(value).type
