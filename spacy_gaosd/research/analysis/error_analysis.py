"""Where a pipeline's spans differ from the gold."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader
from spacy.language import Language

from ...core.errors import InputError
from ...core.metrics import score_post
from ...core.offsets import Range, as_range_array, overlapping_range
from ...core.posts import Post
from ...core.progress import progress_bar
from ...formats.outputs import replacing_file
from ...formats.span_groups import SPANS_KEY, read_predicted
from ..figures import write_csv
from .vocabulary import list_marked_words

MOST_POSTS = 2000
_TOP_WORDS = 20
# By whether a stretch is predicted, and whether it is gold.
_KINDS = {(True, True): "right", (True, False): "false", (False, True): "missed"}


class Compared(NamedTuple):
    """One post, with its predicted and its gold ranges."""

    number: int
    text: str
    predicted: list[Range]
    gold: list[Range]

    @property
    def f1(self) -> float:
        return score_post(self.predicted, self.gold).f1

    @property
    def stretches(self) -> list[tuple[str, str]]:
        """The text in parts, each tagged "right", "false", "missed", or "" if it is unmarked."""
        edges = {edge for bounds in [*self.predicted, *self.gold] for edge in bounds}
        parts = list(pairwise(sorted({0, len(self.text), *edges})))
        predicted, gold = (
            (overlapping_range(as_range_array(parts), side) >= 0).tolist()
            for side in (self.predicted, self.gold)
        )
        return [
            (self.text[start:end], _KINDS.get(sides, ""))
            for (start, end), sides in zip(parts, zip(predicted, gold, strict=True), strict=True)
        ]


def compare(nlp: Language, posts: Sequence[Post]) -> list[Compared]:
    compared = []
    with progress_bar("Tagging", len(posts), "posts") as bar:
        for index, doc in enumerate(nlp.pipe(post.text for post in posts)):
            if SPANS_KEY not in doc.spans:
                raise InputError(f"The pipeline does not set doc.spans[{SPANS_KEY!r}].")
            text, gold, *_ = posts[index]
            compared.append(Compared(index + 1, text, read_predicted(doc, SPANS_KEY), gold))
            bar.update()
    return compared


def count_words(compared: Sequence[Compared]) -> dict[str, Counter[str]]:
    """Count how often each word is a true positive, a false positive and a false negative."""
    counts = {kind: Counter[str]() for kind in _KINDS.values()}
    for one in compared:
        predicted, gold = (list_marked_words(one.text, side) for side in (one.predicted, one.gold))
        for place, word in (predicted | gold).items():
            counts[_KINDS[place in predicted, place in gold]][word] += 1
    return counts


def save_mistakes(compared: Sequence[Compared], folder: Path) -> dict[str, Counter[str]]:
    """Write errors.csv and errors.html, and return the counts of `count_words`."""
    counts = count_words(compared)
    wrong = (counts["false"] + counts["missed"]).most_common()
    rows = ([word, *(own[word] for own in counts.values())] for word, _ in wrong)
    write_csv(folder / "errors.csv", ["word", *counts], rows)

    posts = sorted((one for one in compared if one.f1 < 1), key=lambda one: one.f1)
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("errors_page.html").render(
        total=len(compared),
        wrong=len(posts),
        posts=posts[:MOST_POSTS],
        words={kind: counts[kind].most_common(_TOP_WORDS) for kind in ("false", "missed")},
    )
    with replacing_file(folder / "errors.html") as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return counts
