"""Running the teacher's three member models on sentences."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.arrays import Floats
from ...backends.base import BaseTagger
from ...core.ragged import Cuts, to_cuts
from ...core.results import TOXIC
from ...core.sentences import split_sentences
from ...pipeline.loading import find_tagger, load_pipeline
from .mixing import Opinions
from .voices import ClassifierVoice, PipelineVoice

# The members' names, which prefix the keys of their logits, as in `heads:news/insult`.
EARLIER, HEADS, DETOXIFY = "earlier", "heads", "detoxify"
# The folder beside a mix, in which its members' answers are kept.
ANSWERS = "answers"
# Detoxify's model is slow, so it skips a sentence if the earlier pipeline's logit is below this.
_WORTH_ASKING = -2.2
_LOWEST_OF_DETOXIFY = -6.0
_MOST_WORDS = 60


class Members(NamedTuple):
    """The folder or name of each of the teacher's three models."""

    heads: str
    earlier: str
    detoxify: str


class Council:
    """The teacher's three models, run together. A `Mix` then combines their logits."""

    def __init__(self, members: Members, cache: Path) -> None:
        self.earlier = load_pipeline(members.earlier)
        self._pipelines = [
            PipelineVoice(EARLIER, self.earlier, cache),
            PipelineVoice(HEADS, load_pipeline(members.heads), cache),
        ]
        self._detoxify = ClassifierVoice(DETOXIFY, members.detoxify, cache)

    def ask(
        self, sentences: Sequence[str], *, spares_detoxify: bool = True
    ) -> tuple[Opinions, list[Floats]]:
        """Return every head's logits, and the probability that raters would mark each word."""
        opinions: Opinions = {}
        marks = []
        for voice in self._pipelines:
            own = voice(sentences)
            opinions |= _by_name(voice, np.array([one.logits for one in own]))
            marks.append([one.words[:, 0] for one in own])
        is_asked = opinions[f"{EARLIER}:{TOXIC}"] > (_WORTH_ASKING if spares_detoxify else -np.inf)
        logits = np.full((len(sentences), len(self._detoxify.labels)), _LOWEST_OF_DETOXIFY)
        logits[is_asked] = self._detoxify([*compress(sentences, is_asked)])
        opinions |= _by_name(self._detoxify, logits.clip(min=_LOWEST_OF_DETOXIFY))
        # Each model marks some words that are not rude, such as names, but seldom the same ones.
        return opinions, [
            np.sqrt(one * other, dtype=np.float32) for one, other in zip(*marks, strict=True)
        ]

    def ask_about_texts(self, texts: Sequence[str]) -> tuple[Opinions, Cuts]:
        """Return the logits of the texts' sentences, and the index at which each text starts."""
        reader = find_tagger(self.earlier).model
        sentences = [[*read_sentences(reader, text)] or ["."] for text in texts]
        return self.ask([*chain(*sentences)])[0], to_cuts([*map(len, sentences)])


def read_sentences(reader: BaseTagger, text: str) -> Iterator[str]:
    """Yield a text's sentences with disguises undone, splitting long ones into equal parts."""
    plain = reader.read(text).text
    for start, end in split_sentences(plain):
        words = plain[start:end].split()
        parts = -(-len(words) // _MOST_WORDS)
        for part in range(parts):
            yield " ".join(words[part * len(words) // parts : (part + 1) * len(words) // parts])


def _by_name(voice: PipelineVoice | ClassifierVoice, logits: NDArray) -> Opinions:
    columns = np.reshape(logits, (-1, len(voice.labels))).T.astype(np.float64)
    return {f"{voice.name}:{name}": one for name, one in zip(voice.labels, columns, strict=True)}
