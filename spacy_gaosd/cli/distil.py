from pathlib import Path
from typing import Annotated

import typer


def distil(
    teacher: Annotated[Path, typer.Argument(help="A trained transformer pipeline.")],
    corpora: Annotated[Path, typer.Argument(help="A folder of .spacy files, for their texts.")],
    output: Annotated[Path, typer.Argument(help="Where to save the small pipeline.")],
    generated: Annotated[str, typer.Option(help="A folder of generated posts.")] = "",
    swapped: Annotated[int, typer.Option(min=0, help="Excerpts with words swapped.")] = 200_000,
    disguised: Annotated[int, typer.Option(min=0, help="Excerpts with words disguised.")] = 20_000,
    renamed: Annotated[int, typer.Option(min=0, help="Texts with groups renamed.")] = 30_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over all the texts.")] = 5,
    seed: int = 0,
    cache: Annotated[Path, typer.Option(help="For the teacher's labels.")] = Path(
        "training/labels"
    ),
) -> None:
    """Train a small, fast pipeline from scratch to copy a transformer pipeline's scores."""
    from ..distillation import distilling
    from ..files import replacing_pipeline, require_replaceable_by_pipeline
    from ..pipeline.tagging import load_transformer_pipeline

    require_replaceable_by_pipeline(output, inputs=[teacher, corpora])
    student = distilling.distil(
        load_transformer_pipeline(teacher),
        distilling.read_texts(corpora),
        distilling.read_texts(Path(generated)) if generated else [],
        distilling.Recipe(swapped, disguised, renamed, epochs, seed),
        cache,
    )
    with replacing_pipeline(output) as draft:
        student.to_disk(draft)
    print(f"Wrote {output}. Choose its thresholds with `gaosd threshold`.")
