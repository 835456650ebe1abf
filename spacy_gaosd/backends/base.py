"""The interface of the component's model (the tagger), whether that runs in NumPy or in torch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

import srsly
from thinc.api import Model, Shim, deserialize_attr, serialize_attr

from ..core.disguises.lexicon import Lexicon
from ..core.disguises.plain_text import PlainText
from ..core.disguises.reader import read_plainly
from ..core.errors import InputError, require_choice, require_range
from ..core.pieces import Pieces, place_in_original
from ..core.posts import SPAN_TYPES, Post
from ..core.ragged import RaggedText
from ..core.results import TOXIC
from ..core.sentences import find_sentences
from ..core.words import replace_lone_surrogates
from .arrays import Floats
from .heads import COMMENT_SCORES
from .predictions import Prediction
from .site_layer import SiteLayer


@dataclass(frozen=True)
class TaggerSettings:
    read_disguises: bool
    # The weights in the loss of a comment's label and of a span's type, where one unit weighs 1.
    comment_weight: float
    type_weight: float
    comment_score: str
    comment_labels: Sequence[str]
    clear_below: float = 0.0

    def __post_init__(self) -> None:
        require_choice("comment_score", self.comment_score, COMMENT_SCORES)
        require_range("comment_weight", self.comment_weight, 0)
        require_range("type_weight", self.type_weight, 0)
        require_range("clear_below", self.clear_below, 0, 1)
        labels = list(self.comment_labels)
        if labels[:1] != [TOXIC] or len(set(labels)) < len(labels):
            raise InputError(
                f"comment_labels must start with {TOXIC!r} and repeat none, not {labels}."
            )

    @property
    def reads_sentences(self) -> bool:
        return self.comment_score in ("smooth_max", "sentences")

    @property
    def has_smooth_max(self) -> bool:
        return self.comment_score == "smooth_max"

    @property
    def span_types(self) -> Sequence[str]:
        """The span types. Only models that read sentences have the last, so older weights fit."""
        return SPAN_TYPES if self.reads_sentences else SPAN_TYPES[:-1]


class BaseTagger(Model):
    """The base of the NumPy and torch taggers, which save in the same format.

    Its one thinc layer is the encoder, and its one shim holds the heads.
    """

    def __init__(
        self,
        forward: Callable,
        encoder: Model,
        heads: Shim,
        settings: TaggerSettings,
        init: Callable | None = None,
    ) -> None:
        attrs = {"dropout_rate": 0.0, "lexicon": Lexicon({}, []), "decisions": SiteLayer()}
        super().__init__(
            "toxic_tagger", forward, init=init, layers=[encoder], shims=[heads], attrs=attrs
        )
        self.encoder: Any = encoder
        self.settings = settings

    @property
    def site_layer(self) -> SiteLayer:
        return self.attrs["decisions"]

    @site_layer.setter
    def site_layer(self, layer: SiteLayer) -> None:
        self.attrs["decisions"] = layer

    def learn_lexicon(self, posts: Iterable[Post]) -> None:
        """Add the posts' words to the lexicon, if the model reads disguises."""
        if self.settings.read_disguises:
            self.attrs["lexicon"] = self.attrs["lexicon"].joined_with(Lexicon.learn(posts))

    def split(self, texts: Sequence[str]) -> Pieces:
        """Undo the texts' disguises and tokenize them. The ranges refer to the original texts."""
        return self.split_plain(list(map(self.read, texts)))

    def read(self, text: str) -> PlainText:
        """Return the text with its markup and disguises undone, if the model reads disguises."""
        text, settings = replace_lone_surrogates(text), self.settings
        if not settings.read_disguises:
            return PlainText(text, [])
        return read_plainly(text, self.attrs["lexicon"], knows_chat=settings.reads_sentences)

    def split_plain(self, plain: Sequence[PlainText]) -> Pieces:
        pieces = self.split_joined(RaggedText.of([one.text for one in plain]))
        return place_in_original(pieces, plain)

    def split_joined(self, joined: RaggedText) -> Pieces:
        pieces = self.encoder.split(joined)
        if self.settings.reads_sentences:
            return replace(pieces, sentences=find_sentences(joined, pieces.ranges))
        return pieces

    def infer(self, texts: Sequence[str]) -> Prediction:
        return self.predict_pieces(self.split(texts))

    def predict_pieces(self, pieces: Pieces) -> Prediction:
        raise NotImplementedError

    def head_weights(self) -> Mapping[str, Floats]:
        """Return the heads' weights by name, or at least those of the comment head."""
        raise NotImplementedError

    def use_gpu(self) -> None:
        """Move the model to the GPU, if there is one and this kind of model can use it."""


def not_called(model: object, X: object, is_train: bool) -> NoReturn:
    """Stand in for the forward pass that thinc requires of an encoder, which is never called."""
    raise NotImplementedError("The tagger calls split() and encode().")


@serialize_attr.register(Lexicon)
def _save_lexicon(_: Lexicon, lexicon: Lexicon, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps([lexicon.counts, lexicon.rude])


@deserialize_attr.register(Lexicon)
def _load_lexicon(_: Lexicon, data: bytes, name: str, model: Model) -> Lexicon:
    return Lexicon(*srsly.msgpack_loads(data))


def read_saved_lexicon(path: Path) -> Lexicon:
    """Read the lexicon from a tagger's saved model file, without building the model."""
    with path.open("rb") as file:
        # The attributes come before the weights, which are most of the file.
        parts = srsly.msgpack.Unpacker(file, raw=False, strict_map_key=False)
        parts.read_map_header()
        while parts.unpack() != "attrs":
            parts.skip()
        parts.read_array_header()
        return Lexicon(*srsly.msgpack_loads(parts.unpack()["lexicon"]))


Value = TypeVar("Value")


class Cached(Generic[Value]):
    """A cache of one value. A pickled or copied one starts empty."""

    def __init__(self) -> None:
        self._made: list[tuple[object, Value]] = []

    def get(self, source: object, make: Callable[[], Value]) -> Value:
        """Return the cached value, and call `make` first if it is missing or `source` changed."""
        if not self._made or self._made[0][0] != source:
            self._made = [(source, make())]
        return self._made[0][1]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Cached, ()
