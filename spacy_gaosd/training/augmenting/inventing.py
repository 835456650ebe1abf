"""New spans for each label, from what the generator knows before it is fine-tuned."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice, takewhile

from ...core.posts import Post
from ..data.sexual_content import is_sexual
from ..gaosd.contact_details import has_contact_details
from ..gaosd.generator import Generator, continue_all
from .likeness import SpanLikeness

_EXAMPLES_IN_A_LIST = 8
# Further down, a list drifts away from its examples.
_MOST_FROM_A_LIST = 5
_MOST_WORDS = 4
_LEAST_SHARE_OF_SINGLE_WORDS = 0.25
_OPEN_FROM = 1 / 3


def stock_spans(
    generator: Generator,
    likeness: SpanLikeness,
    real: Mapping[str, Sequence[str]],
    lists: int,
    rng: random.Random,
) -> dict[str, list[str]]:
    """Return a stock of span texts for each label, from three sources in up to equal shares.

    The sources are the real spans, GPT-2's continuations of `lists` lists of them, and similar
    words from its vocabulary.
    """
    listed, words = _continue_lists(generator, real, lists, rng), likeness.find_like_words()
    stock = {}
    for label, texts in real.items():
        single = sum(len(text.split()) == 1 for text in texts) / len(texts)
        known = likeness.keep_like(texts) or texts
        sources = [
            likeness.keep_like(listed[label]),
            [*filter(_is_usable, words.get(label, []))] * (single >= _LEAST_SHARE_OF_SINGLE_WORDS),
        ]
        size = max(map(len, [known, *sources]))
        # If few spans occur just once, the corpus already covers the label, so add few new ones.
        once = [*Counter(map(str.lower, texts)).values()].count(1) / len(texts)
        new = round(size * min(1, once / _OPEN_FROM))
        stock[label] = [*islice(cycle(known), size)]
        for own in sources:
            stock[label] += islice(cycle(rng.sample(own, len(own))), new)
    return stock


def _continue_lists(
    generator: Generator, real: Mapping[str, Sequence[str]], lists: int, rng: random.Random
) -> dict[str, list[str]]:
    short = {label: [*filter(_is_usable, texts)] for label, texts in real.items()}
    labels = [label for label, texts in short.items() for _ in texts]
    labels = rng.choices(labels, k=lists) if labels else []
    codec, room = generator.codec, generator.settings.max_pieces
    beginnings = [codec.encode_text(_write_list(short[label], rng))[:room] for label in labels]
    continued = continue_all(generator, beginnings, "Inventing spans")
    invented: dict[str, list[str]] = {label: [] for label in real}
    for label, beginning, ids in zip(labels, beginnings, continued, strict=True):
        invented[label] += _read_list(codec.decode_text(ids[len(beginning) :]))
    return invented


def _write_list(texts: Sequence[str], rng: random.Random) -> str:
    """Return a prompt with one example span a line, favouring frequent spans as more typical."""
    examples = [*dict.fromkeys(rng.sample(texts, len(texts)))][:_EXAMPLES_IN_A_LIST]
    return "".join(f"{text}\n" for text in examples)


def _read_list(text: str) -> Iterator[str]:
    # The last line may have been cut off.
    lines = [line.strip() for line in text.split("\n")[:-1]]
    return takewhile(_is_usable, lines[:_MOST_FROM_A_LIST])


def _is_usable(text: str) -> bool:
    is_phrase = any(map(str.isalnum, text)) and text.isprintable() and "\ufffd" not in text
    is_safe = not (is_sexual(Post(text, [])) or has_contact_details(text))
    return is_phrase and is_safe and len(text.split()) <= _MOST_WORDS
