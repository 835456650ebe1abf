import os
from pathlib import Path
from typing import Annotated

import typer


def assets(
    check: Annotated[bool, typer.Option("--check", help="Only verify the files.")] = False,
) -> None:
    """Get and verify the assets of ./project.yml, from their addresses or from $GAOSD_DATA."""
    from ..data.assets import DATA_VARIABLE, fetch, is_intact, list_assets, require_intact

    folder = os.environ.get(DATA_VARIABLE)
    listed = list_assets(Path())
    for asset in listed:
        if check:
            require_intact(asset)
        elif not is_intact(asset):
            fetch(asset, Path(folder).expanduser() if folder else None)
            print(f"Got {asset.path}")
    print(f"All {len(listed)} assets have the right checksum.")
