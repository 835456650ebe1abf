from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError


def hold_out(
    train: Annotated[Path, typer.Argument(help="SemEval's train corpus.")],
    dev: Annotated[Path, typer.Argument(help="SemEval's dev corpus.")],
    raters: Annotated[Path, typer.Argument(help="The folder with the per-rater files.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    share: Annotated[float, typer.Option(min=0, max=1, help="How many of train's to take.")] = 0.2,
    seed: Annotated[int, typer.Option(help="The seed of the draw.")] = 0,
) -> None:
    """Set aside posts that are labelled like the test set, to choose the threshold on."""
    from ..data.corpus import read_corpus, write_corpus
    from ..data.raters import choose_held_out, read_rated

    if output.resolve() in (train.resolve(), dev.resolve()):
        raise InputError(f"{output} is an input. Name another file for the output.")
    posts = choose_held_out(
        read_corpus(train), read_corpus(dev), read_rated(raters), share=share, seed=seed
    )
    if not posts:
        raise InputError(f"No post of {train} or {dev} was marked by three raters in {raters}.")
    write_corpus(output, posts)
    print(f"Wrote {output}: {len(posts):,} posts, drawn with seed {seed}.")
