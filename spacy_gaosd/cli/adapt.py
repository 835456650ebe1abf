from pathlib import Path
from typing import Annotated

import typer

from .options import Model


def adapt(
    corpus: Annotated[Path, typer.Argument(help="Your posts, from `gaosd convert`.")],
    model: Model = None,
    output: Annotated[Path, typer.Option(help="Where to save the pipeline.")] = Path("adapted"),
    augment: Annotated[bool, typer.Option(help="Also train on posts that GPT-2 writes.")] = False,
    generator: Annotated[str, typer.Option(help="The GPT-2 to use.")] = "distilbert/distilgpt2",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the posts.")] = 6,
    seed: int = 0,
) -> None:
    """Fine-tune a pipeline on your own labelled posts, and say whether that helped."""
    from ..dual import adapting

    adaptation = adapting.adapt(
        corpus,
        output=output,
        model=model,
        augment=augment,
        generator=generator,
        epochs=epochs,
        seed=seed,
    )
    print(adaptation)
    print(f"Wrote {output}")
