"""Model-written comments for what the public data lacks, and variations on all kinds."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...core.markers import unmark
from ...core.posts import KINDS, Mark, Post, with_text
from ...formats.tables import read_rows
from ...moderation.templates import read_groups, split_at_brackets
from .terms import Terms

_FOLDER = Path(__file__).parent / "sentences"
_TOXICITY_OF_SWEARING = 0.5
_PERSON = re.compile(
    r"\b(?:a|you|that|this|these|those|the|some) (guy|man|woman|kid|person|dude|folk)s?\b", re.I
)
_NOUN_PLACE = re.compile(r"\b(?:an?|you|that|this|these|those) $", re.I)
_LONGEST_FRAME = 120
_RUDE_WORDS = 80


def read_written(pattern: str = "*.tsv") -> Iterator[Post]:
    """Yield the model-written sentences, except any that names a group held out for measuring."""
    names = [name for one in read_groups() if one.is_held_out for name in one[:2] if name]
    held_out = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.I)
    for path in sorted(_FOLDER.glob(pattern)):
        lines = path.read_text(encoding="utf-8").splitlines()[1:]
        for _, (kinds, marked) in read_rows(lines, str(path), delimiters="\t", has_quotes=False):
            if not held_out.search(marked):
                parts = split_at_brackets(marked)
                yield with_kinds(unmark(parts), [] if kinds == "clean" else kinds.split("+"))


def with_other_insults(marked: Sequence[Post], count: int, rng: random.Random) -> Iterator[Post]:
    """Put the commonest marked words into the written sentences that use or mention an insult."""
    words = Counter(
        (post.text[start:end].lower(), _is_noun(post.text, start, end))
        for post in marked
        for marks in post.ratings
        for start, end, kind in marks
        if kind == "insult" and post.text[start:end].isalpha()
    )
    common = list(dict.fromkeys(word for (word, _), _ in words.most_common(_RUDE_WORDS)))
    is_noun = {word: 4 * words[word, True] > words[word, False] for word in common}
    pattern = re.compile(rf"\b(?:{'|'.join(common)})\b", re.I)
    frames = [
        (post, found)
        for post in read_written("mentions.tsv")
        if common and (found := pattern.search(post.text))
    ]
    for post, found in rng.choices(frames, k=count) if frames else []:
        alike = [word for word in common if is_noun[word] == is_noun[found[0].lower()]]
        yield _replace(post, *found.span(), rng.choice(alike))


def with_slurs(
    posts: Sequence[Post], terms: Terms, count: int, rng: random.Random
) -> Iterator[Post]:
    """Put the lexicons' slurs where a real sentence has a person, or a word of abuse for one.

    Each is paired with a sentence that has a rare harmless word in such a place. Otherwise the
    tagger would take every unfamiliar word for a slur.
    """
    short = [post for post in posts if len(post.text) <= _LONGEST_FRAME and post.has_span_labels]
    places = [
        (post, found.span(1))
        for post in short
        if not post.ranges and (found := _PERSON.search(post.text))
    ]
    places += [
        (post, post.ranges[0])
        for post in short
        if len(post.ranges) == 1 and _is_noun(post.text, *post.ranges[0])
    ]
    clean = [post.text for post in posts if post.has_span_labels and not post.ranges]
    uses = Counter(word for text in clean for word in re.findall(r"\b[A-Za-z]{4,10}\b", text))
    rare = [word for word, times in uses.items() if times == 2 and not terms.kinds_in(word)]
    harmless = [(post, bounds) for post, bounds in places if not post.ranges]
    slurs = terms.of_kind("identity_attack")
    for _ in range(count if slurs and harmless and rare else 0):
        post, (start, end) = rng.choice(places)
        slur = _replace(Post(post.text, [(start, end)]), start, end, rng.choice(slurs))
        attack = with_kinds(slur, ["identity_attack"])
        yield attack._replace(cats={"identity_attack": 1.0})
        post, bounds = rng.choice(harmless)
        yield _replace(post, *bounds, rng.choice(rare))


def _is_noun(text: str, start: int, end: int) -> bool:
    """Guess whether a word is a noun, by whether it follows a determiner and ends a clause."""
    is_last = not text[end : end + 2].strip()[:1].isalpha()
    return is_last and text[start:end].isalpha() and bool(_NOUN_PLACE.search(text[:start][-7:]))


def _replace(post: Post, start: int, end: int, word: str) -> Post:
    def moved(place: int) -> int:
        return place + (len(word) - (end - start) if place >= end else 0)

    return with_text(post, post.text[:start] + word + post.text[end:], moved)


def with_kinds(post: Post, kinds: Sequence[str]) -> Post:
    toxicity = _TOXICITY_OF_SWEARING if list(kinds) == ["profanity"] else float(bool(kinds))
    marks = tuple(Mark(start, end, kinds[0]) for start, end in post.ranges)
    cats = {kind: float(kind in kinds) for kind in KINDS}
    return post._replace(ratings=(marks,) if marks else (), toxicity=toxicity, cats=cats)
