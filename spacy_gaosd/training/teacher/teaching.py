"""Teachers, which turn posts into lessons: the mix of three models, or any one pipeline."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.util import minibatch

from ...core.decoding import UnitScores, decode, sigmoid
from ...core.errors import InputError, loading, require_known_format
from ...core.posts import Post
from ...core.progress import progress_bar
from ...core.ragged import to_cuts
from ...core.results import OK, TOXIC, Result, ToxicSpan
from ...core.words import find_words
from ...pipeline.loading import find_tagger, load_pipeline
from ..compression import load_transformer_pipeline, with_other_layers
from .council import ANSWERS, DETOXIFY, Council, Members, read_sentences
from .erasure import LABELS, Scored, find_harm
from .fitting import MIX_FORMAT, OwnHead
from .label_files import name_labels, read_labels, write_labels
from .lessons import Lesson, read_marks
from .mixing import Logits, Mix, Opinions, label_of
from .voices import Halves, PipelineVoice

_POSTS_IN_A_FILE = 5000
# In logits: how far a comment's own label moves its score, where that was wholly wrong.
_SAY_OF_PEOPLE = 2.0
_SAY_OF_RATERS, _FULL_PANEL = 0.8, 3
_SWEARING = [*map(LABELS.index, ["profanity", "sexual"])]
# Over this range of its score, a sentence comes to need a mask.
_BECOMES_TOXIC = (0.3, 0.6)


class PipelineTeacher:
    """A teacher that copies the scores of one trained transformer pipeline."""

    def __init__(self, model: Path, cache: Path) -> None:
        self.pattern = load_transformer_pipeline(model, or_int8=True)
        self._model = find_tagger(self.pattern).model
        # The student is to learn from the transformer, and not from the n-gram screen before it.
        self._model.attrs.pop("screen", None)
        self._voice = PipelineVoice("Labelling", self.pattern, cache)

    def teach(self, posts: Sequence[Post]) -> list[Lesson]:
        texts = [*dict.fromkeys(text for post in posts for text in self._read(post.text))]
        return [Lesson(text, *own) for text, own in zip(texts, self._voice(texts), strict=True)]

    def _read(self, text: str) -> Iterator[str]:
        if self._model.settings.reads_sentences:
            return read_sentences(self._model, text)
        return filter(str.strip, [self._model.read(text).text])


class MixedTeacher:
    """A teacher that combines three models' logits, by the mix that `gaosd fit-teacher` wrote."""

    def __init__(self, path: Path) -> None:
        with loading(f"mix {path}"):
            saved: Any = srsly.read_json(path)
            require_known_format(str(path), saved["format_version"], MIX_FORMAT)
            self._mixes = [Mix(**saved["mixes"][label]) for label in LABELS]
            self._sources = [
                [(saved["heads"][label][name], OwnHead(*own)) for name, own in sources.items()]
                for label in LABELS
                for sources in [saved["own_heads"][label]]
            ]
        if not saved["is_ready"]:
            raise InputError(f"The mix {path} is not enough better than the earlier pipeline.")
        self._members, self._folder = Members(**saved["members"]), path.parent
        self._identity = ascii([self._mixes, self._sources]).encode()
        # A student has the earlier pipeline's labels and lexicon.
        earlier = load_pipeline(self._members.earlier)
        # A student's scores are calibrated, and so lower than those that the earlier screen saw.
        changes = {"comment_score": "smooth_max", "clear_below": 0.025}
        self.pattern = with_other_layers(earlier, changes)
        self.pattern.meta.pop("training_data", None)

    @cached_property
    def _council(self) -> Council:
        # Labels that are already saved can be read without the models.
        if not Path(heads := self._members.heads).exists():
            raise InputError(
                f"Some texts have no saved labels, and the teacher's model {heads} is missing. "
                "Run `spacy project run teacher`, and distil from the mix that it writes."
            )
        return Council(self._members, self._folder / ANSWERS)

    def teach(self, posts: Sequence[Post]) -> list[Lesson]:
        """Return a lesson for each distinct sentence, corrected by any labels that its post has."""
        lessons: dict[str, Lesson] = {}
        with progress_bar("Labelling", len(posts), "posts") as bar:
            for some in minibatch(posts, _POSTS_IN_A_FILE):
                for lesson in self._recall(some):
                    lessons.setdefault(lesson.text, lesson)
                bar.update(len(some))
        # A student has the earlier pipeline's order of labels, which need not be the mix's.
        order = [*map(LABELS.index, find_tagger(self.pattern).comment_labels)]
        return [
            one._replace(logits=one.logits[order])
            for one in map(_with_all_its_swearing, lessons.values())
        ]

    def analyze(self, texts: Sequence[str], label: str = "") -> list[Result]:
        """Score short texts as a pipeline would, so that the teacher can be the loop's judge."""
        plain = list(map(find_tagger(self.pattern).model.read, texts))
        scored = self.score(sentences := [one.text for one in plain])
        results = []
        for one, own, words in zip(
            plain, scored, find_harm(sentences, scored, self.score), strict=True
        ):
            units = UnitScores(one.in_original(find_words(one.text)), words[:, 0].astype(float))
            found = zip(*decode(one.original, units, 0.5), strict=True)
            spans = [ToxicSpan(*bounds, score, "other") for bounds, score in found]
            scores = dict(zip(LABELS, sigmoid(own.logits).tolist(), strict=True))
            results.append(Result(one.original, OK, scores, scores[TOXIC] > 0.5, spans))
        return results

    def score(self, sentences: list[str]) -> list[Scored]:
        """Score sentences by the mix alone, as for a comment from an unknown source."""
        opinions, marks = self._council.ask(sentences, spares_detoxify=False)
        second = sigmoid(opinions[f"{DETOXIFY}:{TOXIC}"])
        return list(map(Scored, self._mix(opinions), marks, second))

    def _mix(self, opinions: Opinions) -> Logits:
        return np.column_stack([mix.logits(opinions) for mix in self._mixes])

    def _recall(self, posts: Sequence[Post]) -> list[Lesson]:
        """Read the posts' lessons from their file of labels, which is first written if need be."""
        reader = find_tagger(self.pattern).model
        sentences = [[*read_sentences(reader, post.text)] for post in posts]
        if not (texts := [*chain(*sentences)]):
            return []
        path = self._folder / "labels" / name_labels(self._identity, posts, texts)
        if not path.exists():
            write_labels(path, self._teach(posts, sentences))
        return read_labels(path, texts)

    def _teach(self, posts: Sequence[Post], sentences: Sequence[Sequence[str]]) -> list[Lesson]:
        reader = find_tagger(self.pattern).model
        opinions, marks = self._council.ask(texts := [*chain(*sentences)])
        logits = self._mix(opinions)
        bounds = zip(posts, pairwise(to_cuts([*map(len, sentences)])), strict=True)
        places = [(post, slice(first, stop)) for post, (first, stop) in bounds if first < stop]
        for post, own in places:
            self._correct(logits[own], {name: one[own] for name, one in opinions.items()}, post)
        words = find_harm(texts, [*map(Scored, logits, marks)], self.score)
        for post, own in places:
            if raters := sum(map(bool, post.ratings)):
                _heed_raters(words[own], read_marks(post, reader)[:, 0], raters)
        return [*map(Lesson, texts, logits.astype(np.float16), words)]

    def _correct(self, logits: Logits, opinions: Opinions, post: Post) -> None:
        """Move a post's logits towards its own source's head, and towards people's labels."""
        for column, sources in zip(logits.T, self._sources, strict=True):
            for heads, own_head in sources:
                if (share := label_of(post, heads)) is not None:
                    column[:] = own_head.blend(column, opinions)
                    worst = column.argmax()
                    expected = sigmoid(column[worst] - own_head.offset)
                    column[worst] += _SAY_OF_PEOPLE * (share - expected)
                    column.clip(max=column[worst], out=column)


def _heed_raters(sentences: Sequence[Halves], shares: Halves, raters: int) -> None:
    """Move the marks of a post's words towards the share of its raters who marked each."""
    say = _SAY_OF_RATERS * min(1, raters / _FULL_PANEL)
    for words, own in zip(
        sentences, np.split(shares, to_cuts([*map(len, sentences)])[1:-1]), strict=True
    ):
        words[:, 0] += say * (own - words[:, 0])


def _with_all_its_swearing(lesson: Lesson) -> Lesson:
    """Raise the marks of a toxic sentence that swears, by up to a cube root.

    People pass over a swearword beside a worse one, but a mask must hide both.
    """
    scores = sigmoid(lesson.logits)
    need = np.interp(scores[0], _BECOMES_TOXIC, (0, 1)) * scores[_SWEARING].max()
    lesson.words[:, 0] **= 1 / (1 + 2 * need)
    return lesson


Teacher = PipelineTeacher | MixedTeacher


def load_teacher(path: Path, cache: Path) -> Teacher:
    """Load a mix if the path is a .json file, and otherwise a transformer pipeline."""
    return MixedTeacher(path) if path.suffix == ".json" else PipelineTeacher(path, cache)
