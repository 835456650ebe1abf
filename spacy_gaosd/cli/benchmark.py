from pathlib import Path
from typing import Annotated

import typer


def benchmark(
    model: Annotated[Path, typer.Argument(help="A trained transformer pipeline.")],
    corpus: Annotated[Path, typer.Argument(help="A folder with train, dev and test.spacy.")],
    output: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    config: Annotated[Path | None, typer.Option(help="Also time training with this.")] = None,
    profile: Annotated[str, typer.Option(help="The profile to train with.")] = "auto",
    limit: Annotated[int, typer.Option(min=0, help="Tag only the first posts; 0 is all.")] = 0,
) -> None:
    """Time our pipelines beside stock spancat and Hugging Face's, on the same encoder."""
    from ..benchmark.comparing import compare, format_report
    from ..files import write_json

    report = compare(model, corpus, config=config, profile=profile, limit=limit)
    write_json(output, report)
    print(*format_report(report), f"Wrote {output}", sep="\n")
