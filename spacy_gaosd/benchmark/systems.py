"""A system under test, and how to run it. Libraries are imported late, to count as load time."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Tag = Callable[[Sequence[str]], object]


class System(NamedTuple):
    name: str
    kind: Literal["ours", "stock", "hugging_face"]
    path: str
    precision: str
    # Of the encoder's weight matrices on all the posts, with no padding.
    operations: int


def load_system(system: System) -> tuple[Tag, str]:
    """Return a function that tags texts, and the device that it runs on."""
    from ..runtime import default_device

    device = default_device()
    if system.kind == "hugging_face":
        import transformers

        transformers.logging.disable_progress_bar()
        # Its default of one post at a time: unsorted batches are slower on a CPU.
        tagger = transformers.pipeline(
            "token-classification", system.path, aggregation_strategy="simple", device=device
        )
        return lambda texts: tagger(list(texts)), device.type

    import spacy

    from ..pipeline.tagging import find_tagger

    # Stock spaCy reaches a GPU only through CuPy.
    place = "cuda" if system.kind == "stock" and spacy.prefer_gpu() else "cpu"
    nlp = spacy.load(system.path)
    if system.kind == "ours" and system.precision != "int8":
        find_tagger(nlp).model.torch_module.to(device)
        place = device.type
    return lambda texts: sum(1 for _ in nlp.pipe(texts)), place
