"""Sentences that a site says must, or must not, be flagged."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..core.errors import InputError
from ..formats.comment_files import ReadOptions
from .decisions import DecisionReader, describe_skipped
from .routing import DEFAULT_FALLBACK, Router
from .statuses import check_text

_LONGEST_SHOWN = 200


class Case(NamedTuple):
    text: str
    must_flag: bool

    @property
    def shown(self) -> str:
        return " ".join(self.text.split())[:_LONGEST_SHOWN]


def read_cases(nlp: Language, source: Path, encoding: str) -> list[Case]:
    """Read cases from a labelled table, in any format that `calibrate` reads.

    A row that cannot be used is an error, since a case that was left out would seem to pass.
    """
    reader = DecisionReader(source, ReadOptions(encoding=encoding), None)
    cases = [Case(text, one.is_toxic) for text, one in reader.read_texts(nlp, any_language=True)]
    # A spreadsheet leaves empty rows at the end.
    del reader.skipped["empty"]
    if reader.skipped or reader.skipped_files or not cases:
        faults = describe_skipped(reader.skipped, reader.skipped_files)
        raise InputError(" ".join([f"{source} needs a text and a label for each case.", *faults]))
    return cases


def flag_cases(nlp: Language, cases: Sequence[Case]) -> list[bool]:
    """Return whether `scan` and `serve` would flag each case."""
    checked = [check_text(case.text, nlp.max_length) for case in cases]
    return [result.is_flagged for result in Router(nlp, DEFAULT_FALLBACK).score(checked)]
