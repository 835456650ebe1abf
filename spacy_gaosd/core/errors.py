"""The error for a bad file or setting, and the checks that raise it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec


class InputError(ValueError):
    """A problem that the user can put right. Commands print the message with no traceback."""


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
    """Raise an InputError that says to install `extra` if any of the modules will not import."""
    try:
        for module in modules:
            import_module(module)
    except ImportError:
        raise InputError(
            f'This needs the {extra} extra. In the project\'s folder: pip install ".[{extra}]"'
        ) from None


def require_full_install() -> None:
    if missing := [name for name in ("torch", "spacy_transformers") if not find_spec(name)]:
        raise InputError(
            f"This needs {missing[0]}, which the light install leaves out. "
            "In the project's folder: pip install ."
        )


@contextmanager
def loading(what: str) -> Iterator[None]:
    """Turn an OSError or ValueError in the block into a one-line InputError about `what`."""
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot load the {what}: {cause}") from error
