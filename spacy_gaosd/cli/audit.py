from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..files import reading_text, require_separate_outputs
from .options import Encoding, Model

# Apart from 1 for an error and 2 for a wrong option, so that CI can tell them.
_PAST_A_LIMIT = 3


def audit(
    model: Model = None,
    term: Annotated[
        list[str] | None, typer.Option(help='A group, as in "Welsh people". Can be repeated.')
    ] = None,
    terms: Annotated[Path | None, typer.Option(help="A file with one such term a line.")] = None,
    word: Annotated[
        list[str] | None, typer.Option(help="An insult to disguise. Can be repeated.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="A JSON file for the figures.")] = None,
    max_harmless: Annotated[
        float, typer.Option(help="Fail if a group has a larger share of harmless sentences marked.")
    ] = 1.0,
    min_attacks: Annotated[
        float, typer.Option(help="Fail if a group has a smaller share of attacks marked.")
    ] = 0.0,
    min_disguised: Annotated[
        float, typer.Option(help="Fail if a disguise has a smaller share of words found.")
    ] = 0.0,
    encoding: Encoding = "utf-8",
) -> None:
    """Test a pipeline on sentences about identity groups, and on disguised words."""
    from ..moderation import auditing

    report = auditing.audit(
        model=model,
        terms=[*(term or []), *(_read_terms(terms, encoding, output) if terms else [])],
        words=word or [],
        output=output,
        max_harmless=max_harmless,
        min_attacks=min_attacks,
        min_disguised=min_disguised,
    )
    print(report)
    if report.failures:
        raise typer.Exit(_PAST_A_LIMIT)


def _read_terms(path: Path, encoding: str, output: Path | None) -> list[str]:
    with path.open("rb") as file, reading_text(file, str(path), encoding) as lines:
        require_separate_outputs([output] if output else [], file)
        terms = [line.strip() for line in lines if line.strip()]
    if not terms:
        raise InputError(f"{path} holds no terms.")
    return terms
