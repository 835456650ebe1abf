"""People's posts and generated ones, prepared alike, for the detector to tell apart."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.tokens import Doc

from ...core.errors import InputError
from ...core.posts import Post
from ...formats.corpus import blank_pipeline, write_docs
from ...formats.outputs import make_git_ignored_folder
from ...models.devices import default_device, seed_stage
from ...training.gaosd.codec import PostCodec
from ...training.gaosd.filtering import Sample, SampleFilter
from ...training.gaosd.fine_tuning import encode_posts, fine_tune
from ...training.gaosd.generator import Generator, load_pretrained, sample
from ...training.settings import GeneratorSettings
from .component import GENERATED_KEY

# Samples for each human post, as the filter drops some and their lengths differ.
_SPARE = 1.3
_LENGTH_STEP = 4


def write_detector_corpora(
    splits: Mapping[str, Sequence[Post]], settings: GeneratorSettings, seed: int, folder: Path
) -> dict[str, int]:
    """Write corpora of human posts and of samples from a generator that is fine-tuned on `train`.

    Return the number of posts in each corpus.
    """
    # With part of the vocabulary, any rare word would give a person away.
    settings = settings.model_copy(update={"common_pieces": None})
    seed_stage(seed, "detector")
    body, codec = load_pretrained(settings)
    humans, earlier = {}, list[Post]()
    for name, posts in splits.items():
        humans[name] = clean_up(posts, codec, settings.max_pieces, earlier)
        if not humans[name]:
            raise InputError(f"No post of {name} has a span and fits in generator.max_pieces.")
        earlier += posts

    generator = Generator(body, codec, [], settings).to(default_device())
    fine_tune(generator, [one.ids for one in humans["train"]])
    total = sum(map(len, humans.values()))
    keep = SampleFilter(codec, originals=earlier, held_out=[])
    written = [one.post for one in keep(sample(generator, round(_SPARE * total)))[0]]
    generated = clean_up(written, codec, settings.max_pieces, earlier)

    make_git_ignored_folder(folder)
    counts, rng = {}, random.Random(seed)
    share = len(generated) / total
    for name, own in humans.items():
        count = int(share * len(own))
        docs = [
            _to_doc(one.post.text, is_generated=bool(side))
            for pair in pair_by_length(rng.sample(own, len(own)), generated[:count])
            for side, one in enumerate(pair)
        ]
        generated = generated[count:]
        if not docs:
            raise InputError(f"The generator wrote too few usable posts for {name}.")
        write_docs(folder / f"{name}.spacy", rng.sample(docs, len(docs)))
        counts[name] = len(docs)
    return counts


def clean_up(
    posts: Sequence[Post], codec: PostCodec, max_pieces: int, taken: Sequence[Post]
) -> list[Sample]:
    """Prepare human and generated posts in the same way.

    Contact details are replaced. Posts are dropped if they have no span, are too long, are repeats
    or may be sexual.
    """
    keep = SampleFilter(codec, originals=taken, held_out=[])
    return keep(encode_posts(posts, codec, max_pieces))[0]


def pair_by_length(
    humans: Sequence[Sample], generated: Sequence[Sample]
) -> list[tuple[Sample, Sample]]:
    """Pair each human post with a generated one of similar length, and leave out the rest."""
    # A post's length must give no clue to who wrote it.
    waiting = defaultdict(list)
    for one in generated:
        waiting[len(one.ids) // _LENGTH_STEP].append(one)
    return [
        (human, partners.pop())
        for human in humans
        if (partners := waiting[len(human.ids) // _LENGTH_STEP])
    ]


def _to_doc(text: str, *, is_generated: bool) -> Doc:
    doc = blank_pipeline().make_doc(" ".join(text.split()))
    doc.cats[GENERATED_KEY] = float(is_generated)
    return doc
