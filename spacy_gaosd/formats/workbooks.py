"""Reading the rows of an xlsx sheet as text."""

import re
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from ..core.errors import InputError
from .limits import require_modest_growth, require_row_size
from .tables import Row, list_names

# From the zip, its compression, the XML parser, and openpyxl's checks of what that gives it.
_SIGNS_OF_DAMAGE = (
    BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, SyntaxError, LookupError,
    TypeError, ValueError,
)  # fmt: skip


def read_sheet(content: bytes, name: str, sheet: str | None) -> Iterator[Row]:
    """Yield the non-empty rows of the named sheet, or of the only sheet with content."""
    try:
        with ZipFile(BytesIO(content)) as parts:
            require_modest_growth(name, len(content), sum(one.file_size for one in parts.filelist))
        # A comment that starts with "=" may be stored as a formula with no result.
        with closing(_open(content, True)) as results, closing(_open(content, False)) as formulas:
            title = _choose_sheet(results, name, sheet)
            pairs = zip(_rows(results[title]), _rows(formulas[title]), strict=True)
            for number, pair in enumerate(pairs, start=1):
                cells = list(map(_as_text, *pair))
                # Any number of cells can share one huge text.
                require_row_size(name, "row", number, sum(map(len, cells)))
                if "".join(cells).strip():
                    yield number, cells
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE:
        raise InputError(f"{name} is not an xlsx workbook, or it is damaged or locked.") from None


def _open(content: bytes, with_results: bool) -> Any:
    return load_workbook(BytesIO(content), read_only=True, data_only=with_results)


def _choose_sheet(book: Any, name: str, wanted: str | None) -> str:
    titles = [sheet.title for sheet in book.worksheets if next(_rows(sheet), None) is not None]
    if wanted in titles or (wanted is None and len(titles) == 1):
        return wanted or titles[0]
    if not titles:
        raise InputError(f"{name} is empty.")
    cause = "has several sheets with content" if wanted is None else f"has no sheet {wanted!r}"
    raise InputError(f"{name} {cause}. Name one of {list_names(titles)} with --sheet.")


def _rows(sheet: Any) -> Iterator[Any]:
    # Some programs write a size that is too small, and the rest would be lost.
    sheet.reset_dimensions()
    return iter(sheet.iter_rows())


def _as_text(result: Any, formula: Any) -> str:
    value = formula.value if result.value is None or result.data_type == "e" else result.value
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    # An id shown as 00123 is stored as 123.
    if isinstance(value, int) and re.fullmatch("0+", result.number_format or ""):
        return str(value).zfill(len(result.number_format))
    return "" if value is None else str(getattr(value, "text", value))
