"""Writing a corpus of new labelled sentences, with GPT-2.

A small GPT-2 puts its markers in likely places, but around unlikely words. So its sentences, and
the real ones, serve as frames, and their spans are replaced by others that suit the label.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import spacy

from ...core.errors import InputError, require_range
from ...core.languages import ENGLISH, guess_language
from ...core.markers import CLOSE, mark
from ...core.messages import counted, escape_controls
from ...core.posts import Post, fingerprint
from ...formats.corpus import require_corpus_name, write_docs
from ...formats.outputs import require_not_input
from ...models.devices import default_device, seed_stage
from ...models.pretrained import PINS
from ..data.sexual_content import is_sexual
from ..gaosd.codec import PostCodec
from ..gaosd.contact_details import replace_contact_details
from ..gaosd.filtering import SampleFilter, has_long_span
from ..gaosd.fine_tuning import fine_tune
from ..gaosd.generator import Generator, load_pretrained, sample
from ..settings import GeneratorSettings
from .documents import has_overlap, list_marked_sentences, marks_of, read_labelled, to_labelled_doc
from .inventing import stock_spans
from .likeness import SpanLikeness
from .swapping import list_spans, swap_spans, with_decoys

DEFAULT_GENERATOR = "distilbert/distilgpt2"
_SETTINGS = GeneratorSettings(
    max_pieces=56, freeze_embeddings=True, learn_rate=2e-4, batch_pieces=256, temperature=0.9
)
_FEWEST_SENTENCES = 20
_USUAL_COUNT = 3000
# How many documents are made for each sentence, and for each list, that the generator writes.
_DOCUMENTS_FOR_A_SAMPLE, _DOCUMENTS_FOR_A_LIST = 4, 12
# How many candidates to try, at most, for each document that is wanted.
_MOST_TRIES = 5
_SHORT_SPAN = 3
_EXAMPLES = 5
_REASONS = {
    "overlap": "had spans that overlap",
    "too_long": "were too long",
    "no_end": "were too long",
    "sexual": "had a sexual word",
    "contact_details": "had contact details",
    "unbalanced": "had markers out of order",
    "empty_span": "had an empty span",
    "no_span": "had no span",
    "inside_token": "had a span that cuts a token",
    "long_span": "had an unusually long span",
    "missed_span": "left a likely span unmarked",
    "copy": "copied the corpus",
    "duplicate": "repeated another",
}


@dataclass
class Augmentation:
    """What `augment` did. Print it to read it."""

    learnt: int  # The corpus's sentences that the generator was fine-tuned on.
    left_out: Counter[str]  # Its other sentences with a span, by the reason.
    written: int
    dropped: Counter[str]  # Samples, by the reason.
    spans: Counter[str]  # Of the new documents, by their label.
    examples: list[str]

    def __str__(self) -> str:
        labels = ", ".join(f"{label} {count:,}" for label, count in self.spans.most_common())
        lines = [
            f"Learnt from {counted(self.learnt, 'sentences')} with a span.",
            *_explain("Left out", self.left_out),
            f"Wrote {counted(self.written, 'documents')}, with these spans: {labels}.",
            *(["On the way, it made others that it could not use:"] if self.dropped else []),
            *_explain("Dropped", self.dropped),
            "Read a few before you train on them:",
            *(f"  {example}" for example in self.examples),
        ]
        return "\n".join(escape_controls(line.replace("\n", " ")) for line in lines)


def augment(
    corpus: str | Path,
    output: str | Path,
    *,
    spans_key: str = "sc",
    ents: bool = False,
    count: int | None = None,
    seed: int = 0,
    generator: str = DEFAULT_GENERATOR,
) -> Augmentation:
    """Write new labelled documents that are like those of a corpus.

    Args:
        corpus: A `.spacy` file whose documents have labelled spans.
        output: The `.spacy` file for the new documents. It does not repeat the old ones.
        spans_key: The group in `doc.spans` to read and to write.
        ents: Whether to use `doc.ents` instead.
        count: How many to write. By default 3,000, or one for each sentence with a span if that
            is more. There are fewer if most samples have to be dropped.
        seed: The same seed gives the same documents on the same CPU.
        generator: A GPT-2, as a Hugging Face name or a folder.

    Returns:
        The counts of what was learnt, written and dropped, and a few examples.
    """
    corpus, output, key = Path(corpus), Path(output), None if ents else spans_key
    require_corpus_name(output)
    require_not_input(output, corpus.stat())
    if count is not None:
        require_range("count", count, 1)
    posts = read_labelled(corpus, key)
    _require_language(posts, generator)
    sentences = [one for post in posts for one in list_marked_sentences(post)]

    seed_stage(seed, "augment")
    settings = _SETTINGS.model_copy(update={"name": generator})
    body, codec = load_pretrained(settings, labels=sorted(_count_labels(sentences)))
    lessons, left_out = _choose_lessons(sentences, codec)
    model = Generator(body, codec, chain(*lessons), settings).to(default_device())
    count, rng = count or max(_USUAL_COUNT, len(lessons)), random.Random(seed)

    real = list(map(codec.decode, lessons))
    longest = _find_typical_length([*chain(*list_spans(real).values())])
    real = [one for one in real if not has_long_span(one, longest)] or real
    likeness = SpanLikeness(model, list_spans(real), posts)
    stock = stock_spans(model, likeness, list_spans(real), count // _DOCUMENTS_FOR_A_LIST, rng)

    fine_tune(model, lessons)
    keep = SampleFilter(codec, originals=[*posts, *sentences], held_out=[], max_span_words=longest)
    written, reasons = keep(sample(model, count // _DOCUMENTS_FOR_A_SAMPLE))
    candidates = [*real, *(one.post for one in written)]
    frames = [one for one in candidates if not likeness.misses_a_span(one)] or candidates
    filled = with_decoys(swap_spans(frames, stock, rng), frames, likeness.find_unlike_words(), rng)
    samples, dropped = _take(filled, keep, count, key)
    dropped += Counter(reasons | {"missed_span": len(candidates) - len(frames)})
    nlp = spacy.blank(ENGLISH)
    docs = (to_labelled_doc(nlp, one, key) for one in samples)
    write_docs(output, filter(None, docs), with_ents=ents)
    examples = list(map(_with_brackets, samples[:_EXAMPLES]))
    return Augmentation(
        len(lessons), left_out, len(samples), dropped, _count_labels(samples), examples
    )


def _require_language(posts: Sequence[Post], generator: str) -> None:
    languages = Counter(filter(None, (guess_language(post.text) for post in posts[:200])))
    if generator in PINS and 4 * languages[ENGLISH] < languages.total():
        raise InputError(
            f"{generator} writes English, and most of this corpus seems to be in another language "
            f"({languages.most_common(1)[0][0]}). Name a GPT-2 for that language with --generator."
        )


def _choose_lessons(
    sentences: Sequence[Post], codec: PostCodec
) -> tuple[list[list[int]], Counter[str]]:
    """Encode the sentences to fine-tune on, and count those left out for each reason."""
    lessons, left_out = [], Counter[str]()
    for sentence in map(replace_contact_details, sentences):
        if has_overlap(sentence):
            left_out["overlap"] += 1
        elif is_sexual(sentence):
            left_out["sexual"] += 1
        elif len(ids := codec.encode(sentence)) > _SETTINGS.max_pieces:
            left_out["too_long"] += 1
        else:
            lessons.append(ids)
    if len(lessons) < _FEWEST_SENTENCES:
        few = f"It needs {_FEWEST_SENTENCES} sentences with a span, and can use {len(lessons)}."
        raise InputError(" ".join([few, *map(str.strip, _explain("Left out", left_out))]))
    return lessons, left_out


def _find_typical_length(spans: Sequence[str]) -> int:
    """Return the most words that a span may have, from the 80th percentile of their lengths."""
    # The few longer spans are more often a rater's slip, or a whole remark.
    return max(_SHORT_SPAN, int(np.quantile([len(text.split()) for text in spans], 0.8)))


def _take(
    posts: Iterator[Post], keep: SampleFilter, count: int, spans_key: str | None
) -> tuple[list[Post], Counter[str]]:
    """Return up to `count` usable posts, and how many were dropped for each reason."""
    nlp, kept, dropped = spacy.blank(ENGLISH), dict[str, Post](), Counter[str]()
    for post in islice(posts, _MOST_TRIES * count):
        if fault := keep.find_fault(post, kept):
            dropped[fault] += 1
        elif not to_labelled_doc(nlp, post, spans_key):
            dropped["inside_token"] += 1
        else:
            kept[fingerprint(post.text)] = post
        if len(kept) == count:
            break
    if not kept:
        none = "The generator wrote nothing usable."
        raise InputError(" ".join([none, *map(str.strip, _explain("Dropped", dropped))]))
    return [*kept.values()], dropped


def _count_labels(posts: Sequence[Post]) -> Counter[str]:
    return Counter(one.type for post in posts for one in marks_of(post))


def _explain(verb: str, reasons: Counter[str]) -> Iterator[str]:
    for reason, count in reasons.most_common():
        yield f"  {verb} {count:,} that {_REASONS[reason]}."


def _with_brackets(post: Post) -> str:
    text = ""
    for part in mark(post.text, marks_of(post)):
        text += part if isinstance(part, str) else "]" if part == CLOSE else f" [{part.label}: "
    return " ".join(text.split())
