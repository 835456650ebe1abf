"""The error for a bad file or setting, and the checks that several modules share."""

from collections.abc import Collection
from importlib import import_module


class InputError(ValueError):
    """Something the user can put right. Commands print the message with no traceback."""


def require_range(name: str, value: float, low: float, high: float | None = None) -> None:
    if high is None and not value >= low:
        raise InputError(f"{name} must be at least {low}, not {value}.")
    if high is not None and not low <= value <= high:
        raise InputError(f"{name} must be between {low} and {high}, not {value}.")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def require_known_format(what: str, found: int, newest: int) -> None:
    if found > newest:
        raise InputError(
            f"{what} has format version {found}, and this spacy-gaosd reads up to {newest}. "
            "Upgrade spacy-gaosd."
        )


def require_extra(extra: str, *modules: str) -> None:
    try:
        for module in modules:
            import_module(module)
    except ImportError:
        raise InputError(
            f'This needs the {extra} extra. In the project\'s folder: pip install ".[{extra}]"'
        ) from None


def first_line(error: Exception) -> str:
    """Shorten a library's error to what fits in one of our messages."""
    return str(error).strip().partition("\n")[0]
