"""The whole of distillation."""

import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..data.corpus import read_corpus
from ..errors import InputError
from ..pipeline.tagging import find_tagger
from ..runtime import default_device, seed_stage
from .lessons import Lesson, Teacher
from .renaming import with_renamed_groups
from .student import make_student, train_student
from .variations import with_disguised_words, with_swapped_words


class Recipe(NamedTuple):
    swapped: int
    disguised: int
    renamed: int
    epochs: int
    seed: int


def read_texts(folder: Path) -> list[str]:
    paths = sorted(folder.rglob("*.spacy"))
    texts = [post.text for path in paths for post in read_corpus(path, may_be_empty=True)]
    if not texts:
        raise InputError(f"{folder} has no .spacy corpus with posts in it.")
    return list(dict.fromkeys(texts))


def distil(
    nlp: Language, real: Sequence[str], generated: Sequence[str], recipe: Recipe, cache: Path
) -> Language:
    tagger, rng = find_tagger(nlp), random.Random(recipe.seed)
    teacher, lexicon = Teacher(tagger, cache), tagger.model.attrs["lexicon"]
    tagger.model.torch_module.to(default_device())
    known = tagger.model.encoder.tokenizer.get_vocab()
    vocabulary = sorted({*lexicon.counts, *(w for w in known if w.isascii() and w.isalpha())})

    swapped = list(islice(with_swapped_words(real, lexicon, vocabulary, rng), recipe.swapped))
    pairs = list(islice(with_disguised_words(real, lexicon, rng), recipe.disguised))
    plain = teacher.teach([text for text, _ in pairs], "Disguised texts")
    lessons = {
        "real": teacher.teach(real, "Real texts"),
        "generated": teacher.teach(generated, "Generated texts"),
        "swapped": teacher.teach(swapped, "Texts with swapped words"),
        "disguised": [
            Lesson(text, one.targets) for (_, text), one in zip(pairs, plain, strict=True)
        ],
    }
    renamed = with_renamed_groups(lessons["real"], lexicon, vocabulary, rng)
    lessons["renamed"] = list(islice(renamed, recipe.renamed))

    seed_stage(recipe.seed, "student")
    student = make_student(nlp)
    everything = [lesson for own in lessons.values() for lesson in own]
    loss = train_student(find_tagger(student).model, everything, recipe.epochs)
    student.meta["distilled_on"] = {name: len(own) for name, own in lessons.items()}
    print(f"Trained on {len(everything):,} texts, to a loss of {loss:.4f}.")
    return student
