"""A costly value that is made from a model's state, and is not saved or pickled with it."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Derived(Generic[Value]):
    def __init__(self) -> None:
        self._made: list[tuple[object, Value]] = []

    def get(self, source: object, make: Callable[[], Value]) -> Value:
        """Make the value again if its source has changed."""
        if not self._made or self._made[0][0] != source:
            self._made = [(source, make())]
        return self._made[0][1]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Derived, ()
