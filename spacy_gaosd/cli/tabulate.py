from pathlib import Path
from typing import Annotated

import typer


def tabulate(
    results: Annotated[Path, typer.Argument(help="The folder with a JSON file for each run.")],
    pages: Annotated[list[Path], typer.Argument(help="Markdown with marked places for tables.")],
) -> None:
    """Rewrite the pages' tables from the results, and draw the plots beside those."""
    from ..experiments.pages import draw_plots, fill_tables
    from ..files import reading_text, replacing_file

    filled = {}
    for page in pages:
        with page.open("rb") as file, reading_text(file, str(page), "utf-8") as lines:
            filled[page] = fill_tables("".join(lines), results)
    draw_plots(results)
    for page, text in filled.items():
        with replacing_file(page) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
        print(f"Wrote {page}.")
