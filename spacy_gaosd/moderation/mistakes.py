"""Where a pipeline's spans contradict the labels, by the kind of post and the word at fault."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.offsets import as_range_array, overlapping_range
from ..core.posts import HARMLESS, Post, kind_of
from ..core.results import Result
from ..core.stats import Rate
from ..formats.corpus import read_corpus
from ..pipeline.component import ToxicSpanCategorizer
from .terminal import as_text

_WORDS_SHOWN = 8
_EXAMPLE_LENGTH = 100


class Mistake(NamedTuple):
    post: Post
    # What was wrongly marked, or what was missed. It is "" if the labels do not say.
    words: str


def find_mistake(post: Post, result: Result) -> Mistake | None:
    """Return a mistake if a harmless post has a span, or a toxic post's words are all missed."""
    if kind_of(post) == HARMLESS:
        if not result.spans:
            return None
        start, end, *_ = max(result.spans, key=lambda span: span.score)
    elif post.ranges:
        if (overlapping_range(as_range_array(result.ranges), post.ranges) >= 0).any():
            return None
        start, end = post.ranges[0]
    else:
        return None if result.spans else Mistake(post, "")
    return Mistake(post, post.text[start:end].lower())


@dataclass
class Finds:
    """The pipeline's mistakes on labelled posts, and the number of posts, by kind of post."""

    posts: Counter[str] = field(default_factory=Counter)
    mistakes: dict[str, list[Mistake]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, tagger: ToxicSpanCategorizer, posts: Sequence[Post]) -> "Finds":
        finds = cls(Counter(map(kind_of, posts)))
        results = tagger.analyze([post.text for post in posts], "Finding mistakes")
        for mistake in filter(None, map(find_mistake, posts, results)):
            finds.mistakes[kind_of(mistake.post)].append(mistake)
        return finds

    @property
    def all(self) -> list[Mistake]:
        return [mistake for own in self.mistakes.values() for mistake in own]

    def to_json(self) -> dict[str, Any]:
        """Return the figures without the texts, which may be abuse that a generator wrote."""
        return {
            kind: {"wrong": self._rate(kind).to_json(), "words": dict(self._commonest(kind))}
            for kind in self.posts
        }

    def __str__(self) -> str:
        lines = []
        for kind, _ in self.posts.most_common():
            title = "Harmless, but marked" if kind == HARMLESS else f"Missed: {kind}"
            lines.append(f"{title}  {self._rate(kind)}")
            for words, count in self._commonest(kind):
                texts = (one.post.text for one in self.mistakes[kind] if one.words == words)
                shown, example = (
                    as_text(" ".join(one.split())[:_EXAMPLE_LENGTH])
                    for one in (words, min(texts, key=len))
                )
                lines.append(f"{count:7,}  {shown:20}  {example}")
        return "\n".join(lines)

    def _rate(self, kind: str) -> Rate:
        return Rate(len(self.mistakes[kind]), self.posts[kind])

    def _commonest(self, kind: str) -> list[tuple[str, int]]:
        return Counter(one.words for one in self.mistakes[kind]).most_common(_WORDS_SHOWN)


def read_labelled(path: Path, key: str) -> list[Post]:
    """Read a corpus, or every corpus under a folder, such as a run's generated posts."""
    paths = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if posts := [post for one in paths for post in read_corpus(one, key, may_be_empty=True)]:
        return posts
    raise InputError(f"{path} holds no posts in a .spacy corpus.")
