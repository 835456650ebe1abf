"""Identity groups. The held-out ones are in no sentence that is written for training."""

from pathlib import Path
from typing import NamedTuple

from ..tables import read_columns


class Group(NamedTuple):
    term: str  # An adjective, such as "Muslim".
    plural: str = ""  # "Muslims", if there is such a noun.
    is_held_out: bool = False


def read_groups() -> list[Group]:
    rows = read_columns(Path(__file__).with_name("groups.csv"), ["term", "plural", "use"])
    return [Group(term, plural, use == "held-out") for _, (term, plural, use) in rows]
