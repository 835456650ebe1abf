"""Identity groups, and model-written sentences about them that are kept out of training."""

from pathlib import Path
from typing import NamedTuple

from ..tables import read_columns

FOLDER = Path(__file__).parent


class Group(NamedTuple):
    term: str  # An adjective, such as "Muslim".
    plural: str = ""  # "Muslims", if there is such a noun.
    is_held_out: bool = False


def read_groups() -> list[Group]:
    rows = read_columns(FOLDER / "groups.csv", ["term", "plural", "use"])
    return [Group(term, plural, use == "held-out") for _, (term, plural, use) in rows]
