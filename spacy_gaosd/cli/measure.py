from pathlib import Path
from typing import Annotated, Any

import typer


def measure(
    model: Annotated[Path, typer.Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, typer.Argument(help="The folder that `gaosd prepare` wrote to.")],
    output: Annotated[Path, typer.Argument(help="The JSON file to write.")],
) -> None:
    """Measure a pipeline on clean comments, identity terms, disguised words and span types."""
    from ..files import write_json
    from ..moderation import measuring, rates
    from ..pipeline.tagging import load_pipeline

    figures = measuring.measure(load_pipeline(model), corpus)
    write_json(output, rates.to_json(figures))
    del figures["identity"]["groups"]
    _print_tree(figures)
    print(f"Wrote {output}, which also has each identity group.")


def _print_tree(figures: dict[str, Any], indent: str = "") -> None:
    for name, figure in figures.items():
        if isinstance(figure, dict):
            print(f"{indent}{name}")
            _print_tree(figure, f"{indent}  ")
        else:
            print(
                f"{indent + name:30} {round(figure, 4) if isinstance(figure, float) else figure!s}"
            )
