"""Lessons about identity groups under other names, for the groups that no text names."""

import random
import re
from collections.abc import Iterator, Sequence

from ..data.sentences.groups import read_groups
from ..disguises.lexicon import Lexicon
from .lessons import Lesson

_WORD = re.compile("[A-Za-z]+")
_MOST_WORDS = 20
# A name that the student will not know is best played by a word that it hardly knows.
_MOST_USES = 4


def with_renamed_groups(
    lessons: Sequence[Lesson], lexicon: Lexicon, vocabulary: Sequence[str], rng: random.Random
) -> Iterator[Lesson]:
    """Each keeps its targets: an attack is one whatever the group is called."""
    trained, held_out = _names(held_out=False), _names(held_out=True)
    stand_ins = [
        word
        for word in vocabulary
        if len(word) > 3
        and lexicon.count(word) <= _MOST_USES
        and not lexicon.is_rude(word)
        and word not in held_out
    ]
    about_groups = [
        lesson
        for lesson in lessons
        if len(lesson.targets) <= _MOST_WORDS and trained & set(_WORD.findall(lesson.text.lower()))
    ]

    def rename(word: re.Match[str]) -> str:
        if word[0].lower() not in trained:
            return word[0]
        new = rng.choice(stand_ins)
        return new.title() if word[0].istitle() else new

    while about_groups and stand_ins:
        text, targets = rng.choice(about_groups)
        yield Lesson(_WORD.sub(rename, text), targets)


def _names(*, held_out: bool) -> set[str]:
    groups = [group for group in read_groups() if group.is_held_out == held_out]
    return {name.lower() for group in groups for name in (group.term, group.plural) if name}
