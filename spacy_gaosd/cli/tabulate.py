from pathlib import Path
from typing import Annotated

import typer


def tabulate(
    results: Annotated[Path, typer.Argument(help="The folder with a JSON file for each run.")],
    page: Annotated[Path, typer.Argument(help="A Markdown page with marked places for tables.")],
) -> None:
    """Rewrite a page's tables from the results, and draw ablations.png beside them."""
    from ..experiments.plot import draw_ablations
    from ..experiments.tables import fill_tables, list_ablations
    from ..files import reading_text, replacing_file

    with page.open("rb") as file, reading_text(file, str(page), "utf-8") as lines:
        filled = fill_tables("".join(lines), results)
    if groups := list_ablations(results):
        with replacing_file(results / "ablations.png") as draft:
            draw_ablations(draft, groups)
    with replacing_file(page) as draft:
        draft.write_text(filled, encoding="utf-8", newline="")
    print(f"Wrote {page}.")
